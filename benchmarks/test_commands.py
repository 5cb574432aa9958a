"""Every command and its Python function, at the usual size and at ten times that."""

import time

import numpy as np
import pytest

import botbench
from botbench.families.generated import FAMILIES
from tests.planning.unruly import TRICKS, Unruly

LEVELS = {
    "water": ({"Detours": 4}, {"Detours": 40}),
    "flood": ({"NumHealthPacks": 20}, {"NumHealthPacks": 200}),
    "maze": ({}, {"LevelBreadth": 32, "LevelWidth": 32, "NumHealthPacks": 100}),
    "lava": ({}, {"LevelBreadth": 6500, "LevelWidth": 6500}),
    "marsh": ({"NumHealthPacks": 20}, {"NumHealthPacks": 200}),
    "moat": ({"NumMiniHealthPacks": 16}, {"NumMiniHealthPacks": 160}),
}
JOBS = {
    "generate water": ("water", "generate water {set} --out new.json"),
    "generate flood": ("flood", "generate flood {set} --out new.json"),
    "generate lava": ("lava", "generate lava {set} --out new.json"),
    "generate marsh": ("marsh", "generate marsh {set} --out new.json"),
    "generate moat": ("moat", "generate moat {set} --out new.json"),
    "generate maze, T3D": ("maze", "generate maze {set} --out new.t3d"),
    "generate maze, PNG": ("maze", "generate maze {set} --out new.png"),
    "solve water": ("water", "solve level.json"),
    "solve maze": ("maze", "solve level.json"),
    "solve marsh": ("marsh", "solve level.json"),
    "solve moat": ("moat", "solve level.json"),
    "solve a matrix in CSV": ("maze", "solve matrix.csv"),
    "solve survival": ("maze", "solve survival.json"),
    "validate": ("water", "validate level.json plan.json"),
    "pddl": ("water", "pddl level.json --encoding strips --out pddl"),
    "run planner": ("water", "run level.json --bot planner --out episode"),
    "run planner, moat": ("moat", "run level.json --bot planner --out episode"),
    "run --debug": ("water", "run level.json --bot planner --debug"),
    "run ballistic": ("lava", "run level.json --bot ballistic --out episode"),
    "tournament": ("maze", "tournament maze {set} --bot tour --out t{round}"),
}
FUNCTIONS = {
    "generate": lambda level, plan, out: botbench.generate("water", level.parameters),
    "solve": lambda level, plan, out: botbench.solve(level),
    "validate": lambda level, plan, out: botbench.validate(level, plan),
    "export_pddl": lambda level, plan, out: botbench.export_pddl(level, out, encoding="strips"),
    "run": lambda level, plan, out: botbench.run(level, "planner"),
}
sizes = pytest.mark.parametrize("size", [0, 1], ids=["usual", "tenfold"])


def best_of(benchmark, rounds, job):
    benchmark.pedantic(job, rounds=rounds, warmup_rounds=1)
    return benchmark.stats["min"]


def test_help(benchmark, figure, cli):
    figure("botbench --help", best_of(benchmark, 5, lambda: cli("--help")), "s", at_most=0.3)


def test_solving_the_thesis_level(benchmark, figure, cli):
    cli("generate", "water", "--out", "level.json")
    seconds = best_of(benchmark, 5, lambda: cli("solve", "level.json"))
    figure("botbench solve, thesis level", seconds, "s", at_most=1.5)


@sizes
@pytest.mark.parametrize("job", JOBS)
def test_command(benchmark, figure, cli, tmp_path, job, size):
    kind, line = JOBS[job]
    settings, rounds = LEVELS[kind][size], iter(range(9))
    level = botbench.generate(kind, settings, out=tmp_path / "level.json")
    if level.certificate:
        (tmp_path / "plan.json").write_text(level.certificate.model_dump_json())
    if kind == "maze":
        np.savetxt(tmp_path / "matrix.csv", botbench.load_problem(level).distances, delimiter=",")
        survival = FAMILIES["survival"].problem(10 ** (size + 1), 0)
        botbench.save_problem(survival, tmp_path / "survival.json")
    options = " ".join(f"--set {key}={value}" for key, value in settings.items())
    seconds = best_of(
        benchmark, 1, lambda: cli(*line.format(set=options, round=next(rounds)).split())
    )
    figure(f"command: {job}, {('usual', 'tenfold')[size]}", seconds, "s")


@pytest.mark.parametrize("count", [10, 100])
def test_files_and_merged_reports(figure, cli, tmp_path, count):
    for seed in range(count):
        problem = FAMILIES["flood"].problem(20, seed)
        botbench.save_problem(problem, tmp_path / "mine" / f"{seed}.json")
    for line in (
        "compare mine --solver labels --out first",
        "compare mine --solver labels --solver greedy --out second",
        "report first second --out both",
    ):
        began = time.perf_counter()
        cli(*line.split())
        figure(f"command: {line}, {count} files", time.perf_counter() - began, "s")


def test_exporting_the_suite(benchmark, figure, cli):
    benchmark.pedantic(lambda: cli("suite", "detours-v1", "--out", "suite"), rounds=1)
    figure("command: suite", benchmark.stats["min"], "s")


@sizes
@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(benchmark, figure, tmp_path, name, size):
    level = botbench.generate("water", LEVELS["water"][size])
    seconds = best_of(
        benchmark, 2, lambda: FUNCTIONS[name](level, level.certificate.plan, tmp_path)
    )
    figure(f"function: {name}, {('usual', 'tenfold')[size]}", seconds, "s")


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("water", "solve level.json"),
        ("moat", "solve level.json"),
        ("maze", "solve level.json"),
        ("maze", "run level.json --bot nearest"),
    ],
)
def test_first_run(benchmark, figure, cli, tmp_path, monkeypatch, kind, line):
    botbench.generate(kind, LEVELS[kind][1], out=tmp_path / "level.json")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    benchmark.pedantic(lambda: cli(*line.split()), rounds=1)
    figure(f"first run, compiling: {line} ({kind})", benchmark.stats["min"], "s")


@pytest.mark.parametrize("trick", ["hang", "spin", "detach_and_spin"])
def test_the_budget_holds(figure, trick):
    with botbench.SolverWorker(Unruly) as worker:
        worker.warm_up("tour")
        began = time.perf_counter()
        result = worker.solve(botbench.TourProblem(np.ones((4, 4))), 2.0, TRICKS.index(trick))
        late = time.perf_counter() - began - 2.0
    assert result.status == "timeout"
    figure(f"answer after the budget, solver does {trick}", late, "s", at_most=0.25)
