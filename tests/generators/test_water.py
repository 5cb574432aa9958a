import math
import random

import numpy as np
import pytest

from botbench.adapters.detours import detour_task
from botbench.core.check import check_plan
from botbench.core.errors import Failure, InputError
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import BODY_RADIUS, PICKUP_REACH
from botbench.core.survey import known_map
from botbench.formats.levels import level_text
from botbench.generators.catalog import make_level
from botbench.generators.corridor import Corridor, Depths, find_corridor
from tests.adapters.capture import assert_captures, planned_damage, repriced, solve
from tests.core.bodies import touching

THESIS = {"CorridorLength": 768, "ShaftLength": 256, "DamagePerSec": 7}


def problem_of(level, graph="contracted"):
    return detour_task(known_map(level), graph).problem


def depths_of_cheapest_plans(level):
    """Break ties once for and once against visiting shafts."""
    problem = problem_of(level)
    visits = np.isin(problem.edges[:, 1], problem.medkits[:, 0])
    results = [solve(repriced(problem, problem.edges[:, 2] * 10**5 + s * visits)) for s in (1, -1)]
    assert {result.status for result in results} <= {"optimal", "unsolvable"}
    return {result.detours if result.solved else math.inf for result in results}


@pytest.mark.parametrize(("damage", "detours"), [(6, 0), (7, 1), (9, 2), (10, 3), (11, 4)])
def test_the_thesis_experiment(damage, detours):
    level = make_level("water", {"DamagePerSec": damage})
    task, certificate = detour_task(known_map(level)), level.certificate
    assert (certificate.status, certificate.detours) == ("optimal", detours)
    assert check_plan(task.problem, certificate.plan).cost == certificate.cost
    exact = planned_damage(task.problem, certificate.plan)
    assert assert_captures(level, task, certificate.plan) == exact
    assert solve(problem_of(level, "full")).solved


def test_an_unsolvable_level_says_so():
    certificate = make_level("water", {"DamagePerSec": 12}).certificate
    assert (certificate.status, certificate.plan) == ("unsolvable", None)


def test_the_thesis_files(data):
    files = [data / "thesis-ini" / f"{name}Generator.ini" for name in ("UT2004Maps", "Water")]
    assert make_level("water", configs=files).certificate.detours == 1
    assert make_level("water", {"Detours": 4}, configs=files).certificate.detours == 4


def test_the_lengths_follow_the_thesis():
    level = make_level("water", {"LevelWidth": 300, "LevelHeight": 200}, solver=None)
    assert level.room == (0, 0, 0, 3 * 768 + 2 * 256 + 2 * 300, 300 + 256 + 256, 200)


@pytest.mark.parametrize(
    "settings", [{}, {"Forced": True}, THESIS], ids=["free", "forced", "thesis"]
)
def test_every_depth_to_64_is_exact(settings):
    for detours in range(65):
        level = make_level("water", settings | {"Detours": detours}, seed=detours, solver=None)
        assert depths_of_cheapest_plans(level) == {detours}
        assert settings.items() <= level.parameters.items()
        shafts = level.parameters["NumShafts"]
        if settings.get("Forced"):
            assert shafts == math.ceil(detours / 2)
        elif not settings:
            assert abs(shafts - detours) <= max(1, 0.15 * detours)


@pytest.mark.parametrize("friction", [0, 2, 30])
def test_the_depth_is_exact_on_any_ground(friction):
    for detours in range(1, 9):
        level = make_level("water", {"Detours": detours, "GroundFriction": friction}, solver=None)
        assert depths_of_cheapest_plans(level) == {detours}


def test_a_tournament_has_a_corridor_for_each_seed():
    settings = LEVEL_KINDS["water"].tournament_settings
    levels = [make_level("water", settings, seed, solver=None) for seed in range(20)]
    assert len({repr(level.parameters) for level in levels}) == 20


@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize("detours", [128, 1023, 1024])
def test_deep_levels(detours, forced):
    certificate = make_level("water", {"Detours": detours, "Forced": forced}, 5).certificate
    assert (certificate.status, certificate.detours) == ("optimal", detours)


@pytest.mark.parametrize("seed", range(8))
def test_the_planned_damage_is_what_the_simulator_deals(seed):
    level = make_level("water", {"Detours": 5 + seed, "Forced": seed % 2 == 0}, seed)
    task, plan = detour_task(known_map(level)), level.certificate.plan
    assert assert_captures(level, task, plan) == planned_damage(task.problem, plan)


def test_the_quick_count_agrees_with_the_planner_in_any_corridor():
    rng = random.Random(1)
    for _ in range(150):
        width, length, shaft = (rng.randint(low, 1200) for low in (128, 16, 16))
        friction = rng.choice([0.0, 2.0, 8.0, 8.0, 50.0])
        corridor = Corridor(width, length, shaft, rng.randint(1, 12), rng.randint(0, 40), friction)
        level = make_level("water", vars(corridor), solver=None)
        assert depths_of_cheapest_plans(level) == {Depths(corridor).detours(corridor.num_shafts)}


@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize("detours", [1, 2, 3, 4, 9, 32, 63])
def test_the_families_can_be_solved_on_the_full_graph_too(detours, forced):
    level = make_level("water", {"Detours": detours, "Forced": forced}, 7, solver=None)
    assert solve(problem_of(level, "full")).detours >= detours


def test_the_seed_picks_the_corridor_only_when_there_is_a_choice():
    assert len({find_corridor(16, False, {}, seed) for seed in range(10)}) > 5
    one, other = (make_level("water", seed=seed, solver=None) for seed in (1, 2))
    assert level_text(one) == level_text(other.model_copy(update={"seed": 1}))


def test_the_stored_parameters_rebuild_the_level():
    level = make_level("water", {"Detours": 9}, 3)
    assert level_text(make_level("water", level.parameters, 3)) == level_text(level)


def test_the_solver_changes_only_the_certificate():
    ours, theirs = (make_level("water", {"Detours": 2}, solver=s) for s in ("labels", "pyperplan"))
    assert theirs.certificate.solver == "pyperplan"
    assert level_text(ours) == level_text(
        theirs.model_copy(update={"certificate": ours.certificate})
    )
    with pytest.raises(Failure, match="unsupported"):
        make_level("water", solver="held-karp")


@pytest.mark.parametrize("width", [128, 384, 2000])
def test_a_bot_can_leave_a_medkit_or_take_one_alone(width):
    settings = {"LevelWidth": width, "CorridorLength": 16, "ShaftLength": 16}
    level = make_level("water", settings, solver=None)
    spots, shares = (
        np.array([item.position for item in level.items]),
        np.linspace(0, 1, 50)[:, None],
    )
    for index, item in enumerate(level.items):
        steps = shares * spots[index] + (1 - shares) * level.nav.points[item.node]
        reached = np.linalg.norm(steps[:, None] - spots, axis=2) <= PICKUP_REACH
        assert np.flatnonzero(reached.any(axis=0)).tolist() == [index]
        assert not reached[0].any()
        assert not touching(steps, np.vstack([level.volumes[0].boxes, level.solids])).any()
    starts = level.nav.points[[start.node for start in level.starts]]
    assert [start.team for start in level.starts] == [0, 0, 0, 1, 1, 1]
    assert not touching(starts, level.volumes[0].boxes).any()
    apart = np.linalg.norm(starts[:, None] - starts, axis=2)
    assert np.sort(apart, axis=1)[:, 1].min() > 2 * BODY_RADIUS


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"Detours": 5, "NumShafts": 2}, "Detours = 5: found no such level with NumShafts = 2"),
        ({"Detours": 3, "DamagePerSec": 0}, "with DamagePerSec = 0"),
        ({"Detours": 3, "DamagePerSec": 100}, "with DamagePerSec = 100"),
        ({"Detours": 4000, "DamagePerSec": 1, "Forced": True}, "with DamagePerSec = 1, Forced"),
        ({"Detours": 10**6}, "Detours"),
        ({"Detours": -1}, "Detours"),
        ({"Forced": True}, "Forced needs a number of Detours"),
        ({"LevelWidth": -384}, "LevelWidth"),
        ({"NumShafts": 50_000, "CorridorLength": 100_000}, "more than the limit"),
    ],
)
def test_what_cannot_be_built(settings, message):
    with pytest.raises(InputError, match=message):
        make_level("water", settings)


def test_harsh_water_gets_a_cramped_level_of_the_wanted_depth():
    level = make_level("water", {"Detours": 12, "DamagePerSec": 20})
    assert (level.certificate.detours, level.volumes[0].damage) == (12, 20)
