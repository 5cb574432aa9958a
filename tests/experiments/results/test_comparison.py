import math

import pytest

from botbench.experiments.reporting.solver_tables import (
    coverage_table,
    gap_table,
    ranking_table,
    remarks,
    solver_pair_table,
)
from botbench.experiments.results.comparison import combined, rankings, summarise_comparison
from botbench.experiments.results.records import (
    REFERENCE,
    REFERENCES,
    Contender,
    Experiment,
    SolverRun,
)


def run(solver, size=1, seed=0, cost=None, status=None, family="water", **fields):
    status = status or ("timeout" if cost is None else "feasible")
    place = {"size": size, "seed": seed, "instance": f"{family}-{size}-{seed}"}
    return SolverRun(solver=solver, family=family, status=status, cost=cost, **place, **fields)


def summary(*runs, sizes=(1,), using=summarise_comparison, **details):
    names = dict.fromkeys(each.solver for each in runs if each.solver not in REFERENCES)
    experiment = Experiment("compare", runs[0].family, {"budget": 1}, sizes=sizes, **details)
    return using(experiment, [Contender(name, name) for name in names], runs)


def scores(comparison, name):
    return {each.solver.name: getattr(each, name) for each in comparison.standings}


def cells(comparison, header):
    table = ranking_table(comparison)
    return [row[table.headers.index(header)] for row in table.rows]


def test_quality_gives_the_rank_and_not_the_deepest_size():
    poor = [run("poor", size, cost=360) for size in (1, 2, 4)]
    comparison = summary(*poor, run("good", 1, cost=100), run("good", 2, cost=90), run("good", 4))
    assert scores(comparison, "rank") == {"good": 1, "poor": 2}
    assert scores(comparison, "quality") == pytest.approx({"good": 2, "poor": 190 / 360 + 1})
    assert scores(comparison, "solved") == {"good": 2, "poor": 3}
    assert scores(comparison, "deepest") == {"good": 2, "poor": 4}


def test_equal_qualities_share_a_rank_and_a_missing_solver_has_none():
    runs = run("a", cost=5), run("b", cost=5, status="optimal"), run("c", cost=6)
    comparison = summary(run("absent", status="unavailable"), *runs)
    assert list(scores(comparison, "rank").items()) == [
        ("b", 1), ("a", 1), ("c", 3), ("absent", None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("times", "agile"),
    [
        ({"seconds": 0.0002}, 1),
        ({"seconds": 0.01}, 2 / 3),
        ({"seconds": 1, "first_plan_seconds": 0.1}, 1 / 3),
        ({"seconds": 1.01}, 0),
    ],
)
def test_agile_goes_by_the_first_plan(times, agile):
    assert summary(run("a", cost=1, **times)).standings[0].agile == pytest.approx(agile)


def test_an_anytime_solver_is_timed_at_its_first_plan_and_a_proof_at_its_end():
    times = {"cost": 1, "seconds": 0.9, "first_plan_seconds": 0.1}
    both = summary(run("anytime", **times), run("exact", status="optimal", **times))
    found = {name: next(iter(own.values())) for name, own in scores(both, "scores").items()}
    assert (found["anytime"].seconds, found["anytime"].proof_seconds) == (0.1, None)
    assert (found["exact"].seconds, found["exact"].proof_seconds) == (0.1, 0.9)


def test_a_difference_in_time_stays_within_the_budget():
    runs = [run("a", seed=seed, cost=1, seconds=0.001) for seed in range(2)]
    runs += [run("b", seed=seed, cost=1, seconds=0.1 + 0.8 * seed) for seed in range(2)]
    assert solver_pair_table(summary(*runs)).rows[0][-1] == "-499 ms [-1 s, 1 s]"


def test_deepest_is_the_largest_size_with_most_seeds_solved():
    costs = {1: (5, None, None), 2: (5, 5, None), 4: (5, None, None)}
    runs = [run("a", size, *each) for size in costs for each in enumerate(costs[size])]
    comparison = summary(*runs)
    assert cells(comparison, "Deepest") == ["2*"]
    assert gap_table(comparison).rows == [["a", "0*", "0*", "0*"]]
    assert all(cell.partly for cell in coverage_table(comparison).rows[0][1:])
    assert summary(run("a", 1, 0, 5), run("a", 1, 1)).standings[0].deepest is None


def test_instances_past_a_climb_count_as_unsolved():
    runs = run("a", 1), run("b", 1, cost=5), run("b", 2, cost=5), run("b", 4)
    [comparison] = summary(*runs, sizes=(1, 2, 4, 8), using=rankings)
    assert len(comparison.places) == 4
    assert scores(comparison, "solved") == {"b": 2, "a": 0}


def test_sizes_that_nobody_reached_count_only_once_every_climb_has_ended():
    [comparison] = summary(run("a", 1), run("b", 1, cost=5), sizes=(1, 2, 4), using=rankings)
    assert len(comparison.places) == 1


def test_in_a_store_without_a_ladder_one_failed_seed_ended_a_climb():
    others = [run("b", size, seed, 5) for size in (1, 2) for seed in (0, 1)]
    [comparison] = summary(run("a", 1, 0, 5), run("a", 1, 1), *others, sizes=None, using=rankings)
    assert scores(comparison, "solved") == {"b": 4, "a": 1}


def test_solvers_are_ranked_only_on_instances_that_all_were_given():
    seeds = {"wide": (0, 1, 2), "narrow": (0, 1), "other": (7, 8)}
    runs = [run(name, 1, seed, 5) for name in seeds for seed in seeds[name]]
    assert [scores(each, "solved") for each in summary(*runs, using=rankings)] == [
        {"other": 2}, {"wide": 2, "narrow": 2}, {"wide": 3},
    ]  # fmt: skip


def test_a_disturbed_run_is_nobodys_failure():
    starved = run("a", 1, 1, status="disturbed", disturbed=True)
    comparison = summary(run("a", 1, 0, 5), starved, run("b", 1, 0, 5), run("b", 1, 1, 5))
    assert (len(comparison.places), scores(comparison, "rank")) == (1, {"a": 1, "b": 1})
    assert "disturbed a run: 1" in ranking_table(comparison).note
    assert len(comparison.runs) == 4
    assert not remarks(comparison)


def test_a_proof_of_unsolvability_counts_unless_it_is_refuted():
    proofs = [run("a", 1, seed, status="unsolvable") for seed in (0, 1)]
    [standing] = summary(*proofs, run(REFERENCE, 1, 1, 5)).standings
    assert (standing.solved, standing.proved, standing.quality) == (1, 1, 1)
    assert standing.contradicted


def test_a_reference_answer_sets_the_best_known_cost():
    comparison = summary(run("a", cost=108), run(REFERENCE, cost=100, detours=7))
    assert scores(comparison, "quality") == {"a": 100 / 108}
    assert cells(comparison, "Plan cost") == ["+8%"]
    assert coverage_table(comparison).rows[-1] == ["Median depth in detours", "7"]


def test_costs_of_zero():
    comparison = summary(run("a", cost=0), run("b", cost=3.5))
    assert scores(comparison, "quality") == {"a": 1, "b": 0}
    assert cells(comparison, "Plan cost") == ["best known", "above 0"]
    assert not any(math.isnan(score) for score in scores(comparison, "agile").values())


@pytest.mark.parametrize(
    "claim",
    [{"status": "optimal", "cost": 10**12 + 1}, {"status": "unsolvable"}, {"bound": 10**12 + 1}],
)
def test_a_valid_plan_refutes_a_claim(claim):
    comparison = summary(run("liar", **claim), run("honest", cost=10**12))
    [contradiction] = comparison.contradictions
    assert (contradiction.solver, contradiction.witness) == ("liar", "honest")
    assert not any(best.proved for best in comparison.best.values())
    assert cells(comparison, "Proved") == ["0", "0 CONTRADICTED"]


def test_rounding_is_no_contradiction_and_breaks_no_tie():
    runs = run("a", status="optimal", cost=0.1 + 0.2), run("b", status="optimal", cost=0.3)
    assert not summary(*runs).contradictions
    assert cells(summary(*runs), "Rank") == ["1", "1"]


@pytest.mark.parametrize(
    ("known", "found", "news"),
    [
        ({"cost": 10, "bound": 5}, {"cost": 9}, "a plan of cost 9 against 10"),
        ({"cost": 10, "bound": 5}, {"bound": 6}, "a lower bound of 6 against 5"),
        ({"bound": 5}, {"cost": 9}, "a plan of cost 9 against none"),
        ({"bound": 5}, {"status": "unsolvable"}, "a proof that there is no plan"),
        ({"cost": 10, "bound": 5}, {"cost": 10, "bound": 5}, None),
        ({"cost": 10, "bound": 5}, {"bound": 11}, None),
        ({"status": "unsolvable"}, {"bound": 11}, None),
    ],
)
def test_a_run_that_beats_a_suites_reference_says_so(known, found, news):
    runs = run("a", **found), run(REFERENCE, **known)
    expected = [f"a beats the reference on water-1-0: {news}"] if news else []
    assert summary(*runs, suite="detours-v1").records == expected
    assert not summary(*runs).records


def test_a_total_ranks_those_who_ran_every_part():
    water = summary(run("a", cost=4), run("b", cost=5), run("c", cost=4))
    flood = summary(run("a", family="flood"), run("b", cost=9, family="flood"))
    total = combined([water, flood])
    assert scores(total, "quality") == {"b": 1.8, "a": 1, "c": 1}
    assert scores(total, "rank") == {"b": 1, "a": 2, "c": None}
    assert (len(total.places), len(total.runs), total.parts) == (2, 5, [water, flood])


@pytest.mark.parametrize(("seeds", "cell"), [(3, "100% (p = 0.25)"), (6, "100% (p = 0.031) *")])
def test_solving_more_earns_a_star_only_by_an_exact_test(seeds, cell):
    runs = [
        run(name, 1, seed, cost) for name, cost in [("a", 5), ("b", None)] for seed in range(seeds)
    ]
    assert solver_pair_table(summary(*runs)).rows == [["a vs b", str(seeds), cell, cell, "-"]]
