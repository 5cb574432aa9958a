from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from botbench import Deadline, InputError, load_problem, save_problem, solve, validate
from botbench.core.check import check_plan
from botbench.core.errors import IllegalPlan
from botbench.planning.cases import survival_cases
from botbench.planning.result import judge
from botbench.planning.survival import Beam, SurvivalProblem, best_schedule


def on_a_line(places, health=100, drain=5, start=0):
    """Places are seconds of running from the origin."""
    seconds = np.abs(np.subtract.outer([*places, start], places)).astype(float)
    count = len(places)
    heals, caps = np.full(count, 25), np.full(count, 100)
    return SurvivalProblem(seconds, 0 * seconds, heals, caps, np.zeros(count), health, drain)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    seconds = np.where(rng.random((5, 4)) < 0.1, np.inf, rng.uniform(1, 9, (5, 4)))
    damage = rng.choice([0, 0, 20], (5, 4))
    heals, caps = np.array([25, 25, 25, 5]), np.array([100, 100, 100, 199])
    return SurvivalProblem(seconds, damage, heals, caps, rng.choice([0, 12], 4), 90, 7)


def live(problem, order):
    """The time and health after each pickup, or None if it dies on the way."""
    at, time, health, back_at, steps = -1, 0, problem.health, list(problem.back_in), [(0, 90)]
    for medkit in order:
        then = max(time + problem.seconds[at, medkit], back_at[medkit])
        health -= problem.drain * (then - time) + problem.damage[at, medkit]
        if health <= 0:
            return None
        health += max(min(problem.heals[medkit], problem.caps[medkit] - health), 0)
        at, time, back_at[medkit] = medkit, then, then + 30
        steps.append((time, health))
    return steps


@pytest.mark.parametrize("seed", range(30))
def test_a_doomed_life_is_true_to_the_rules_and_nearly_the_longest(seed):
    problem = random_problem(seed)
    schedule = best_schedule(problem, depth=20, width=100)
    steps = live(problem, [pickup.medkit for pickup in schedule])
    assert np.ravel([pickup[1:] for pickup in schedule]) == pytest.approx(np.ravel(steps[1:]))
    orders = (order for length in range(6) for order in product(range(4), repeat=length))
    ends = [life[-1] for order in orders if (life := live(problem, order))]
    assert steps[-1][0] + steps[-1][1] / 7 >= 0.95 * max(t + h / 7 for t, h in ends)


def test_it_skips_a_medkit_that_is_not_worth_the_walk():
    schedule = best_schedule(on_a_line([1, 3, 5, 7, 9, 11, 13, -9]), depth=40, width=100)
    assert len(schedule) == 40
    assert 7 not in {pickup.medkit for pickup in schedule}


def test_it_leaves_a_near_medkit_for_a_cluster_that_can_keep_it_alive():
    schedule = best_schedule(on_a_line([-4, 16, 17, 18, 19, 20, 21, 22]), depth=40, width=100)
    assert len(schedule) == 40
    assert schedule[0].medkit != 0


@pytest.mark.parametrize("places", [[], [21]])
def test_with_nothing_in_reach_there_is_no_schedule(places):
    assert best_schedule(on_a_line(places), depth=5, width=10) == []


def longest_life(problem, order=()):
    """The least cost, by trying every order."""
    try:
        cost = check_plan(problem, list(order)).cost
    except IllegalPlan:
        return np.inf
    for medkit in range(len(problem.heals)):
        if cost:
            cost = min(cost, longest_life(problem, (*order, medkit)))
    return cost


def test_the_known_optima_are_those_of_exhaustive_search():
    cases = survival_cases()
    for case in [*cases.solvable, cases.roomy]:
        assert longest_life(case.problem) == case.optimum, case.name


@pytest.mark.parametrize("width", [1, 100])
def test_beam_claims_only_true_optima(width):
    proofs = 0
    for seed in range(60):
        problem = replace(random_problem(seed), drain=4, horizon=45)
        result = judge(problem, Beam(width).solve(problem, Deadline(), 0))
        assert result.solved
        if result.status == "optimal":
            proofs += 1
            assert result.cost == longest_life(problem)
    assert proofs > (50 if width == 100 else 5)


def test_a_plan_costs_the_time_by_which_it_falls_short():
    problem = replace(on_a_line([5, 10, 40]), horizon=100)
    assert [check_plan(problem, plan).cost for plan in ([], [0], [0, 1])] == [80, 75, 70]
    assert check_plan(replace(problem, horizon=30), [0, 1]).cost == 0
    for plan, fault in ([2], "step 1: the bot dies"), ([0, 0], "step 2"), ([3], "no medkit 3"):
        with pytest.raises(IllegalPlan, match=fault):
            check_plan(problem, plan)


def test_a_work_limit_stops_it_with_the_same_plan_each_time():
    problem = survival_cases().hard.problem
    plans = [Beam().solve(problem, Deadline(work=work), 0).plan for work in (5e3, 5e3, 2e4)]
    assert plans[0] == plans[1]
    assert 0 < len(plans[0]) < len(plans[2])


def test_a_file_goes_through_solve_and_validate(tmp_path):
    problem = random_problem(3)
    save_problem(problem, tmp_path / "s.json")
    assert np.array_equal(load_problem(tmp_path / "s.json").seconds, problem.seconds)
    result = solve(tmp_path / "s.json")
    assert result.cost == longest_life(problem) == validate(problem, result.plan).cost


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"drain": 0}, "drain: must be above 0"),
        ({"health": "100"}, "health: expected a number"),
        ({"seconds": [[0, 1], [1, 0]]}, "seconds: expected 3 rows of 2 numbers"),
        ({"seconds": [[0, 1], [1], [1, 1]]}, "seconds: expected 3 rows of 2 numbers"),
        ({"damage": [[0, 1], [1, -1], [1, 1]]}, r"damage\[1\]\[1\]: must be zero or more"),
        ({"caps": [100, None]}, r"caps\[1\]: must be from 0 to 10,000"),
    ],
)
def test_a_bad_field_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        replace(on_a_line([1, 2]), **changes)
