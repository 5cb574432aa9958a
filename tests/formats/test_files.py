import pytest

from botbench import InputError
from botbench.formats.files import read_text, replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.txt") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_in_the_way_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot write it"):
        write_text(tmp_path, "text")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"a\nb\xe9", "line 2: not UTF-8"), (b"a" * 11, "larger than the limit")]
)
def test_unreadable_text(tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "a.txt", limit=10)
