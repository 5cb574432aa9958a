"""The model tells the truth: a plan that passes the check captures the flag without a death."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from botbench.adapters.detours import GRAPHS, detour_task
from botbench.adapters.planner import Planner
from botbench.bots.planner import PlannerBot
from botbench.core.check import check_plan
from botbench.core.level import Physics
from botbench.core.survey import known_map
from botbench.families.generated import family_level
from tests.adapters.capture import assert_captures, planned_damage
from tests.bots.arena import episode, events

SEEDS = st.integers(0, 10**6)


@cache
def labels():
    return Planner("labels", budget=np.inf, work=2e6)


def legal_steps(problem):
    """Each with its effect. They include a take at full health and a move back."""
    here = problem.start
    steps = [
        (["move", edge], {"start": int(there), "health": problem.health - int(damage)})
        for edge in np.flatnonzero(problem.edges[:, 0] == here).tolist()
        for _, there, _, damage in [problem.edges[edge]]
        if damage < problem.health
    ]
    for medkit in set(np.flatnonzero(problem.medkits[:, 0] == here).tolist()) - {*problem.taken}:
        health = min(problem.health + int(problem.medkits[medkit, 1]), problem.max_health)
        steps.append((["take", medkit], {"health": health, "taken": (*problem.taken, medkit)}))
    if here == problem.flag and not problem.has_flag:
        steps.append((["grab"], {"has_flag": True, "taken": ()}))
    return steps


def odd_plan(problem, random):
    """A plan that strays at random for as long as it can still be finished."""
    plan, rest = [], labels().plan(problem).plan
    for _ in range(40):
        steps = legal_steps(problem)
        if not rest:
            break
        stray = random.random() < 0.4
        step, change = (
            steps[random.integers(len(steps))]
            if stray
            else next(option for option in steps if option[0] == list(rest[0]))
        )
        after = replace(problem, **change)
        finish = labels().plan(after).plan if stray else rest[1:]
        if finish is not None:
            plan, problem, rest = [*plan, step], after, finish
    return plan + rest


def levels(family, sizes):
    return st.builds(family_level, st.just(family), sizes, SEEDS)


SIZES = {"water": 64, "water-forced": 64, "flood": 24, "marsh": 16, "moat": 12}


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("family", SIZES)
@settings(max_examples=6, phases=[Phase.generate])  # Shrinking a level takes minutes.
@given(data=st.data(), seed=SEEDS, friction=st.sampled_from([8, 8, 2, 20]))
def test_any_checked_plan_captures_the_flag(family, graph, data, seed, friction):
    level = data.draw(levels(family, st.integers(2, SIZES[family])))
    gentler = data.draw(st.integers(0, 3))
    level = made_gentler(level, gentler)
    level = starting_at(level, data.draw(st.sampled_from([s for s in level.starts if s.team == 0])))
    level = level.model_copy(update={"physics": Physics(ground_friction=friction)})
    task = detour_task(known_map(level), graph)
    problem = task.problem
    cheapest = labels().plan(problem).plan
    assume(cheapest)
    random = np.random.default_rng(seed)
    edges = problem.edges.copy()
    edges[:, 2] = random.integers(1, 100, len(edges))
    wasteful = labels().plan(replace(problem, edges=edges)).plan or cheapest
    for plan in (cheapest, wasteful, odd_plan(problem, random)):
        check_plan(problem, plan)
        assert assert_captures(level, task, plan) <= planned_damage(problem, plan)


def starting_at(level, start):
    return level.model_copy(update={"starts": (start,)})


def made_gentler(level, less):
    """Gentler water leaves room for plans that stray."""
    volumes = tuple(
        volume.model_copy(update={"damage": max(volume.damage - less, 1)})
        for volume in level.volumes
    )
    return level.model_copy(update={"volumes": volumes})


@pytest.mark.parametrize("family", ["water", "water-forced"])
def test_the_cheapest_plan_with_64_detours_captures_the_flag(family):
    level = family_level(family, 64, 0)
    level = starting_at(level, level.starts[0])
    task = detour_task(known_map(level))
    result = labels().plan(task.problem)
    assert result.detours == 64
    assert_captures(level, task, result.plan)


def test_another_solvers_plan_captures_the_flag():
    level = family_level("water", 3, 0)
    with Planner("pyperplan", budget=120) as planner:
        seen = episode(level, PlannerBot(planner), 300, until="captured")
    assert events(seen, "captured")
    assert not events(seen, "died")
