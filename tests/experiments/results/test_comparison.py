import pytest

from botbench.experiments.reporting.solver_tables import depth_table, gap_table
from botbench.experiments.results.comparison import summarise_comparison
from botbench.experiments.results.records import Contender, SolverRun


def run(solver, size=1, seed=0, status="feasible", **fields):
    return SolverRun(solver=solver, family="water", size=size, seed=seed, status=status, **fields)


def summary(*runs, seeds=1):
    names = dict.fromkeys(each.solver for each in runs)
    return summarise_comparison("water", [Contender(name, name, seeds) for name in names], runs)


def test_a_size_counts_when_every_seed_is_solved():
    runs = [run("a", size, seed, cost=5) for size in (1, 2, 4) for seed in (0, 1)]
    failed = [*runs[:-1], run("a", 4, 1, "timeout")]
    assert depth_table(summary(*runs, seeds=2)).rows[0][1] == "at least 4"
    assert depth_table(summary(*runs[:-1], seeds=2)).rows[0][1] == "at least 2"
    assert depth_table(summary(*failed, seeds=2)).rows[0][1::4] == ["2", "timeout at 4"]


def test_a_size_above_a_failure_does_not_count():
    [standing] = summary(run("a", 1, status="timeout"), run("a", 2, cost=5)).standings
    assert standing.deepest is None


@pytest.mark.parametrize(
    "claim",
    [
        {"status": "optimal", "cost": 10**12 + 1},
        {"status": "unsolvable"},
        {"status": "timeout", "bound": 10**12 + 1},
    ],
)
def test_a_valid_plan_refutes_a_claim(claim):
    comparison = summary(run("liar", **claim), run("honest", cost=10**12))
    assert [(each.solver, each.witness) for each in comparison.contradictions] == [
        ("liar", "honest")
    ]
    assert not comparison.best[1, 0].proved
    assert [row[3] for row in depth_table(comparison).rows] == ["never proves", "CONTRADICTED"]


def test_rounding_is_no_contradiction():
    runs = run("a", status="optimal", cost=0.1 + 0.2), run("b", status="optimal", cost=0.3)
    assert not summary(*runs).contradictions


def test_gaps_say_whether_the_optimum_is_proved():
    exact = run("exact", 1, status="optimal", cost=100), run("exact", 2, cost=200)
    comparison = summary(*exact, run("quick", 1, cost=110), run("quick", 2, cost=210))
    assert gap_table(comparison).rows == [["exact", "0", "~0"], ["quick", "10.00", "~5.00"]]
    assert [row[2:4] for row in depth_table(comparison).rows] == [
        ["best found", "proved to 1"],
        ["+7.5%", "never proves"],
    ]
