"""The three ways in: a file, an installed package and a planner's command line."""

import json
import shutil
import tomllib
from pathlib import Path

from botbench.planning.plugins import installed

EXAMPLES = Path(__file__).parents[2] / "examples"


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_file_with_options_and_a_planner_program(quick_cli):
    file = f"{EXAMPLES}/my_solver.py:BestFirst"
    solvers = [file, f"{file}[greed=100000]", str(EXAMPLES / "pyperplan.toml")]
    options = ["--sizes", "0", "--seeds", "1", "--budget", "60", "--json"]
    done = quick_cli("compare", *(f"--solver={solver}" for solver in solvers), *options)
    assert [(row["solver"], row["status"]) for row in rows(done)] == list(
        zip(solvers, ["optimal", "feasible", "feasible"], strict=True)
    )


def install(package, folder):
    """Lay out what pip would, which needs no network and leaves this environment alone."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    metadata = folder / f"botbench_example-{project['version']}.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    with (metadata / "entry_points.txt").open("w") as file:
        for group, points in project["entry-points"].items():
            print(f"[{group}]", *map(" = ".join, points.items()), sep="\n", file=file)
    return Path(shutil.copy(package / "botbench_example.py", folder))


def test_an_installed_package(quick_cli, tmp_path, monkeypatch, request):
    module = install(EXAMPLES / "package", tmp_path / "site")
    monkeypatch.syspath_prepend(module.parent)
    installed.cache_clear()
    request.addfinalizer(installed.cache_clear)
    line = "compare maze --solver nearest-city --sizes 8 --seeds 1 --budget 60 --json"
    assert [row["status"] for row in rows(quick_cli(*line.split()))] == ["feasible"]
    module.write_text(module.read_text().replace('"feasible", tour', '"gave_up"'))
    assert [row["status"] for row in rows(quick_cli(*line.split()))] == ["gave_up"]
    [row] = rows(
        quick_cli("tournament", "maze", "--bot=wanderer", "--seeds=1", "--seconds=20", "--json")
    )
    assert row["distance"] > 2000
