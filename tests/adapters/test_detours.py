from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from botbench.adapters.detours import GRAPHS, detour_task
from botbench.adapters.route import positions
from botbench.core.check import check_plan
from botbench.core.errors import InputError
from botbench.core.level import Physics
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.navigation import contraction
from botbench.navigation.damage import planned_hits
from tests.adapters.capture import assert_captures, planned_damage, repriced, solve
from tests.sim.levels import medkit, room, water


def level_of(kind="water", seed=0, **settings):
    return make_level(kind, settings, seed, solver=None)


def crossings_of(task):
    return {
        (*task.nodes[[origin, target]].tolist(), cost, damage)
        for origin, target, cost, damage in task.problem.edges.tolist()
    }


def line(xs, *volumes, **parts):
    """Nav points in a row, with a flag at each end."""
    pairs = list(pairwise(range(len(xs))))
    edges = [(a, b, 0) for a, b in pairs] + [(b, a, 0) for a, b in pairs]
    flags = [{"node": 0, "team": 0}, {"node": len(xs) - 1, "team": 1}]
    return room([(x, 500, 0) for x in xs], edges, volumes=volumes, flags=flags, **parts)


def pool(west, east, damage=7):
    return water((west, 0, 0, east, 1000, 16), damage=damage)


def test_the_thesis_level_has_four_dry_spots():
    task = detour_task(known_map(level_of()))
    hits = {(a, b): damage // 7 for a, b, _, damage in crossings_of(task) if a < b}
    assert hits == {(0, 4): 4, (0, 5): 6, (0, 1): 8, (4, 5): 5, (1, 4): 6, (1, 5): 4}
    assert task.problem.medkits.tolist() == [[2, 25], [2, 25], [3, 25], [3, 25]]


@pytest.mark.parametrize(("wet", "hits"), [(1, 1), (417, 1), (418, 2), (440, 2), (857, 2)])
def test_a_crossing_that_ends_near_a_tick_is_charged_for_it(wet, hits):
    assert planned_hits(wet) == hits


def every_crossing(known):
    """Walk every simple path between dry points, and keep those that no other beats."""
    found = set()

    def walk_on(path, cost, wet):
        for edge in np.flatnonzero(known.edges[:, 0] == path[-1]):
            target = int(known.edges[edge, 1])
            longer, wetter = cost + round(known.lengths[edge]), wet + known.wet_lengths[edge]
            damage = known.hazards.max() * planned_hits(wetter)
            if target in path or damage >= 100:
                continue
            if known.wet_points[target]:
                walk_on([*path, target], longer, wetter)
            else:
                found.add((path[0], target, longer, damage))

    for source in np.flatnonzero(~known.wet_points).tolist():
        walk_on([source], 0, 0)
    return {
        one
        for one in found
        if not any(
            o != one and o[:2] == one[:2] and o[2] <= one[2] and o[3] <= one[3] for o in found
        )
    }


@pytest.mark.parametrize("seed", range(12))
def test_contraction_keeps_exactly_the_unbeaten_crossings(seed, monkeypatch):
    monkeypatch.setattr(contraction, "_BATCH", 2)
    settings = {"NumHealthPacks": 3, "Connectivity": 0.8, "DamagePerSec": 9}
    known = known_map(level_of("flood", seed, LevelBreadth=4, LevelWidth=4, **settings))
    # Uneven, one-way edges with long dry approaches make cost and damage disagree.
    rng = np.random.default_rng(seed)
    lengths = rng.integers(100, 1500, len(known.edges)).astype(float)
    wet_ends = known.wet_points[known.edges[:, :2]].sum(axis=1)
    shares = np.choose(wet_ends, [0, rng.uniform(0.05, 0.9, len(lengths)), 1])
    known = replace(known, lengths=lengths, wet_lengths=np.round(lengths * shares))
    task = detour_task(known)
    stops = set(task.nodes.tolist())
    assert crossings_of(task) == {one for one in every_crossing(known) if stops >= set(one[:2])}

    length_of = dict(zip(map(tuple, known.edges[:, :2].tolist()), lengths, strict=True))
    for edge, (origin, target, cost, _) in enumerate(task.problem.edges.tolist()):
        path = [task.nodes[origin], *task.path(edge)]
        assert (path[-1], sum(map(length_of.get, pairwise(path)))) == (task.nodes[target], cost)


def test_a_short_wet_way_and_a_long_drier_way_are_both_kept():
    points = [(100, 100, 0), (1500, 100, 0), (2900, 100, 0), (1500, 900, 0)]
    edges = [(0, 1, 0), (1, 2, 0), (0, 3, 0), (3, 2, 0)]
    lake = water((300, 0, 0, 2700, 150, 16), (1400, 0, 0, 1600, 1000, 16))
    flags = [{"node": 0, "team": 0}, {"node": 2, "team": 1}]
    task = detour_task(known_map(room(points, edges, volumes=[lake], flags=flags)))
    assert crossings_of(task) == {(0, 2, 2800, 42), (0, 2, 3226, 7)}


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize(
    "level",
    [
        line([100, 600, 1200, 1700], water((500, 0, 0, 650, 999, 16), (1150, 0, 0, 1300, 999, 16))),
        line([100, 600, 1200, 1700], pool(500, 900, 3), pool(900, 1300, 9)),
        line([100, 600, 1200, 1700], pool(500, 1300, 3), pool(700, 1100, 5)),
        line([100, 600, 1200, 1700], pool(500, 2000)),
        line([100, 600, 900, 1200, 1700], pool(500, 650), pool(1150, 1300), drain=2),
    ],
    ids=["gap", "two liquids", "overlap", "wet flag", "drain and pools"],
)
def test_odd_levels_are_rounded_against_the_bot(level, graph):
    task = detour_task(known_map(level), graph)
    plan = solve(task.problem).plan
    assert assert_captures(level, task, plan) <= planned_damage(task.problem, plan)


def test_a_drain_is_allowed_for_while_waiting_for_a_medkit():
    items = [medkit(2900, 650, node=1), medkit(2900, 350, node=1)]
    level = line([100, 2900, 5700], drain=1, items=items)
    task = detour_task(known_map(level), "full")
    plan = [["move", 0], ["take", 0], ["move", 1], ["grab"], ["move", 3], ["take", 0], ["move", 2]]
    check_plan(task.problem, plan)
    assert 40 < assert_captures(level, task, plan) <= planned_damage(task.problem, plan)


def test_a_drain_hurts_on_dry_edges_too():
    level = level_of(DamagePerSec=0).model_copy(update={"physics": Physics(drain=3)})
    assert (0, 1, 3332, 3 * 9) in crossings_of(detour_task(known_map(level)))


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["water", "flood"])
def test_any_checked_plan_captures_the_flag(kind, seed, graph):
    rng = np.random.default_rng(seed)
    if kind == "water":
        lengths = {key: int(rng.integers(128, 700)) for key in ("CorridorLength", "LevelWidth")}
        level = level_of(NumShafts=5, DamagePerSec=6, **lengths)
    else:
        level = level_of(kind, seed, NumHealthPacks=8, DamagePerSec=2, CellBreadth=300 + 7 * seed)
    task = detour_task(known_map(level), graph)
    # Random prices turn the cheapest plan into a strange one.
    plan = solve(repriced(task.problem, rng.integers(1, 100, len(task.problem.edges)) ** 3)).plan
    assert assert_captures(level, task, plan) <= planned_damage(task.problem, plan)


def test_a_route_steps_aside_for_each_medkit_and_marks_the_flag():
    level = level_of(DamagePerSec=11)
    task = detour_task(known_map(level))
    plan = solve(task.problem).plan
    route = task.route(plan)
    assert route[0].node == route[-1].node == 0
    assert [point.node for point in route if point.flag] == [1]
    taken = [point.item for point in route if point.item is not None]
    assert taken == [step[1] for step in plan if step[0] == "take"]
    assert np.linalg.norm(np.diff(positions(route), axis=0), axis=1).min() > 110


@pytest.mark.parametrize("graph", GRAPHS)
def test_planning_again_from_the_water(graph):
    known = known_map(level_of())
    task = detour_task(known, graph, team=1, start=2, health=15, has_flag=True, taken={1})
    problem = task.problem
    assert task.nodes[[problem.start, problem.flag, problem.home]].tolist() == [2, 0, 1]
    assert (problem.health, problem.has_flag, problem.taken) == (15, True, (1,))
    assert solve(problem).status == "unsolvable"
    assert solve(replace(problem, taken=())).detours == 1


def test_bad_requests():
    with pytest.raises(InputError, match="did you mean contracted"):
        detour_task(known_map(level_of()), "contract")
    with pytest.raises(InputError, match="a flag for each team"):
        detour_task(known_map(room()))


def test_a_contraction_that_would_explode_is_refused(monkeypatch):
    monkeypatch.setattr(contraction, "MAX_LABELS", 1000)
    settings = {"NumShafts": 50, "DamagePerSec": 1}
    with pytest.raises(InputError, match="too large for the contracted graph"):
        detour_task(known_map(level_of(**settings)))
    assert make_level("water", settings).certificate.status == "gave_up"
