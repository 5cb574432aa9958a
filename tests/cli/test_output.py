import pytest

from botbench.cli import output


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setattr(output, "_room", lambda: 80)


def test_long_text_wraps_and_names_stay_whole(capsys):
    rows = [["fast-downward-opt", "detour, tour", "yes", "specialised", "install this " * 9]]
    output.print_table(["solver", "problems", "proves optima", "scope", "version"], rows)
    printed = capsys.readouterr().out
    assert "fast-downward-opt" in printed
    assert printed.count("install") == 9
    assert max(map(len, printed.splitlines())) <= 80


def test_a_wide_table_comes_in_parts(capsys):
    cells = [f"{bot},351 [4,340, 6,361]" for bot in range(5)]
    output.print_wide_table(["", *"abcde"], [["Distance", *cells]])
    printed = capsys.readouterr().out
    assert all(cell in printed for cell in cells)
    assert printed.count("Distance") == 2
    assert max(map(len, printed.splitlines())) <= 80
