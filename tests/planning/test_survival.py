from itertools import product

import numpy as np
import pytest

from botbench.planning.survival import SurvivalProblem, best_schedule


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
