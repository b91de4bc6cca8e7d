"""What check and calibrate take from the paths that they are given."""

from verifier.cli.documents import read_inputs
from verifier.documents import Document, Fault
from verifier.report.spreadsheet import spreadsheet


def test_an_earlier_spreadsheet_is_passed_over_unless_it_is_named(tmp_path):
    (tmp_path / "essay.txt").write_text("An essay.")
    (tmp_path / "marks.csv").write_text("name,mark\nAnn,3\n")
    (tmp_path / "notes.json").write_text("{}")
    (tmp_path / "verdicts.csv").write_bytes(spreadsheet([]))
    assert [(type(each), each.place) for each in read_inputs([tmp_path], "text")] == [
        (Document, str(tmp_path / "essay.txt")),
        (Fault, str(tmp_path / "marks.csv")),
        (Fault, str(tmp_path / "notes.json")),
    ]
    assert list(map(type, read_inputs([tmp_path / "verdicts.csv"], "text"))) == [Fault]
