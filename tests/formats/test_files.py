import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbench import InputError
from botbench.formats.files import as_utf8, read_text, replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.txt") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_in_the_way_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot write it"):
        write_text(tmp_path, "text")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["é", "; 20 °C, 5 €\r\nKey = Zürich", "Köln,§§§§,1\n" * 9999], ids=len
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, text, pack):
    (tmp_path / "a.txt").write_bytes(pack(text.encode(encoding)))
    assert read_text(tmp_path / "a.txt") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert as_utf8(text.encode()) == text.encode()


@given(st.binary())
def test_any_bytes_are_text_or_bad_input(content):
    with suppress(InputError):
        as_utf8(content).decode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a" * 101, "larger than the limit"),
        (gzip.compress(b"a" * 101), "larger than the limit"),
        (gzip.compress(b"a")[:-3], "gzip file is damaged or cut off"),
        (b"PK\x03\x04\x14", "such as a workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
    ],
    ids=range(5),
)
def test_unreadable_text(tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.txt: .*{cause}"):
        read_text(tmp_path / "a.txt", limit=100)
