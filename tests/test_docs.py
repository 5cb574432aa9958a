"""Run the `sh` and `python` blocks of every page, in order, in a folder that holds the examples."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = {"botbench": ["-m", "botbench"], "pytest": ["-m", "pytest"], "python": []}


def commands(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    for language, text in blocks:
        if language == "python":
            yield ["-c", text]
            continue
        for line in text.replace("\\\n", " ").splitlines():
            if words := shlex.split(line, comments=True):
                yield PROGRAMS[words[0]] + words[1:]


def long_commands(page):
    """Experiments in `console` blocks. Those that install something have tests of their own."""
    for text in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if "pip install" not in text:
            for line in re.findall(r"^botbench (.+ --.+)", text, re.M):
                yield PROGRAMS["botbench"] + shlex.split(line)


def run_all(commands, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    for arguments in commands:
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", [p for p in PAGES if any(commands(p))], ids=lambda p: p.name)
def test_the_snippets_run(page, tmp_path):
    run_all(commands(page), tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("page", [p for p in PAGES if any(long_commands(p))], ids=lambda p: p.name)
def test_the_long_commands_run(page, tmp_path):
    run_all(long_commands(page), tmp_path)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_architecture_lists_every_folder():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `(\w+)/` \|", text, re.M))
    assert listed == {file.parent.name for file in ROOT.glob("botbench/*/__init__.py")}
