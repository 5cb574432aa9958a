import sys
from types import SimpleNamespace

import pytest

from botbench.cli.main import main
from botbench.experiments.reporting import charts
from botbench.formats.files import write_text


@pytest.fixture
def no_charts(monkeypatch):
    """They take most of a small experiment's time, and test_report.py draws real ones."""
    monkeypatch.setattr(charts, "save_chart", lambda chart, png, stamp: write_text(png, ""))


@pytest.fixture
def quick_cli(no_charts, tmp_path, monkeypatch, capsys):
    """Like `cli`, but in this process and without charts."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["botbench", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert not ending.value.code, printed.err
        return SimpleNamespace(stdout=printed.out, stderr=printed.err)

    return run
