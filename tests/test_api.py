import runpy
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import botbench

PAGE_WRITER = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "write_api.py"))


@pytest.mark.parametrize("name", botbench.__all__)
def test_every_export_has_a_docstring_of_its_own(name):
    summary = PAGE_WRITER["summary"](getattr(botbench, name))
    assert summary.endswith(".")
    assert not summary.startswith(f"{name}(")  # What a dataclass gets in place of one.


def test_the_reference_page_is_current():
    written = PAGE_WRITER["PAGE"].read_text(encoding="utf-8")
    assert written == PAGE_WRITER["page"](), "run python docs/write_api.py"


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, botbench; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_misspelt_name_is_an_error():
    with pytest.raises(AttributeError, match="slove"):
        _ = botbench.slove


def test_mypy_holds_every_built_in_solver_against_the_protocol():
    checked = runpy.run_path(str(Path(__file__).with_name("typed_usage.py")))["SOLVERS"]
    ours = [
        point for point in entry_points(group="botbench.solvers") if point.dist.name == "botbench"
    ]
    assert {point.load() for point in ours} == set(checked)
