import sys

from verifier import progress


def test_a_log_gets_a_line_every_ten_seconds(monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", iter([0, 4, 10, 15]).__next__)
    with progress.progress("Scoring", 8) as advance:
        for _ in range(3):
            advance(1)
    assert capsys.readouterr() == ("", "Scoring: 2 of 8, about 0:00:30 left\n")


def test_a_terminal_gets_a_bar_and_still_shows_messages(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("Scoring", 2) as advance:
        advance(1)
        progress.say("a [bold] note")
    out, err = capsys.readouterr()
    assert out == ""
    assert "50%" in err
    assert "a [bold] note" in err


def test_control_characters_never_reach_the_terminal(capsys):
    progress.say("é\x1b[2J\n\ud800")
    assert capsys.readouterr().err == "é\\x1b[2J\\n\\ud800\n"
