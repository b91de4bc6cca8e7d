import errno
import os
import stat

import pytest

from verifier.errors import VerifierError
from verifier.outputs import replacing, require_replaceable


def always(path):
    return True


def never(path):
    return False


@pytest.fixture
def essay(tmp_path):
    path = tmp_path / "class" / "term" / "b.html"
    path.parent.mkdir(parents=True)
    path.write_text("a student's only copy")
    return path


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("read", ["class", "class/term/b.html", "class/term/../term"])
def test_an_input_is_refused_under_any_name(tmp_path, essay, link, read):
    out = tmp_path / "out.html" if link else essay
    if link:
        link(essay, out)
    with pytest.raises(VerifierError, match="part of the input"):
        require_replaceable(out, [tmp_path / "missing", tmp_path / read], always)


def test_a_folder_that_holds_an_input_is_refused(tmp_path, essay):
    with pytest.raises(VerifierError, match="part of the input"):
        require_replaceable(tmp_path / "class", [essay], always)


def test_only_what_is_new_empty_or_ours_may_be_replaced(tmp_path, essay):
    with pytest.raises(VerifierError, match="not written by"):
        require_replaceable(essay, [], never)
    require_replaceable(essay, [], always)
    require_replaceable(essay.with_name("new.html"), [tmp_path], never)
    (tmp_path / "empty").touch()
    require_replaceable(tmp_path / "empty", [essay], never)


def test_a_pipe_is_refused_without_being_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(VerifierError, match="not written by"):
        require_replaceable(tmp_path / "pipe", [], always)


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o666])
def test_replacing_keeps_the_permissions(essay, mode):
    essay.chmod(mode)
    with replacing(essay) as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o077 & ~mode == 0
    assert (essay.read_text(), stat.S_IMODE(essay.stat().st_mode)) == ("new", mode)


def test_a_failed_write_names_the_real_file_and_leaves_it_whole(essay):
    with pytest.raises(OSError, match=r"No space.*b\.html"), replacing(essay) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in essay.parent.iterdir()] == ["a student's only copy"]
    with (
        pytest.raises(NotADirectoryError, match=r"report\.html"),
        replacing(essay / "report.html") as scratch,
    ):
        scratch.write_text("new")
