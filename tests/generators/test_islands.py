import hashlib
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from botbench.adapters.detours import detour_task
from botbench.adapters.planner import Planner
from botbench.core.check import check_plan
from botbench.core.errors import InputError
from botbench.core.survey import known_map
from botbench.families.generated import family_level
from botbench.formats.levels import level_text
from botbench.generators.catalog import make_level
from botbench.sim.protocol import Jump, Move
from botbench.sim.world import World
from tests.adapters.capture import assert_captures, planned_damage, solve
from tests.core.bodies import touching

KINDS = ["marsh", "moat"]


def problem_of(level):
    return detour_task(known_map(level)).problem


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("size", "slack"), [(0, 0), (1, 0), (3, 0), (12, 0), (12, 9), (40, 0)])
def test_the_certificate_captures_the_flag(kind, size, slack):
    level = family_level(kind, size, seed=size, settings={"Slack": slack})
    task, plan = detour_task(known_map(level)), level.certificate.plan
    assert level.medkits == size
    assert check_plan(task.problem, plan).cost == level.certificate.cost
    assert 0 < assert_captures(level, task, plan) <= planned_damage(task.problem, plan)


@pytest.mark.parametrize("settings", [{"GravityZ": -5000}, {"GroundFriction": 2}])
def test_the_way_home_from_a_moat_does_no_harm_under_other_physics(settings):
    level = family_level("moat", 6, 0, settings | {"Slack": 0})
    assert_captures(level, detour_task(known_map(level)), level.certificate.plan)


@pytest.mark.parametrize("seed", range(4))
def test_a_slightly_wider_marsh_has_no_plan(seed):
    spacing = family_level("marsh", 12, seed).parameters["Spacing"]
    wider = family_level("marsh", 12, seed, {"Spacing": round(1.02 * spacing)})
    assert wider.certificate is None
    assert solve(problem_of(wider)).status == "unsolvable"


@pytest.mark.parametrize("seed", range(4))
def test_a_moat_without_slack_takes_all_the_health_that_can_be_gathered(seed):
    level = family_level("moat", 6, seed, {"Slack": 0})
    problem = problem_of(level)
    damage = np.full((problem.node_count,) * 2, np.inf)
    damage[*problem.edges[:, :2].T] = problem.edges[:, 3]
    for via in range(8):
        damage = np.minimum(damage, damage[:, via, None] + damage[via])
    orders = [[0, *vials, 1] for count in range(7) for vials in permutations(range(2, 8), count)]
    most = max(100 + 5 * (len(order) - 2) - damage[order[:-1], order[1:]].sum() for order in orders)
    assert level.parameters["MoatDamage"] == damage[1, problem.flag] == most - 1


def test_many_vials_lie_so_far_apart_that_health_only_just_fills():
    few, many = (family_level("moat", vials, 0).parameters for vials in (16, 128))
    assert many["Spacing"] > few["Spacing"]
    assert 175 < many["MoatDamage"] < 199


@pytest.mark.parametrize("kind", KINDS)
def test_slack_makes_the_cheapest_plan_shorter(kind):
    levels = [family_level(kind, 12, 5, {"Slack": slack}) for slack in (0, 0.1, 1)]
    assert len({level.parameters["Spacing"] for level in levels}) == 1
    harsh, mild, easy = (solve(problem_of(level)).detours for level in levels)
    assert harsh > mild > easy


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_islands_are_dry_and_no_edge_touches_a_third(kind):
    level = family_level(kind, 30, 1)
    water, known = level.volumes[0].boxes, known_map(level)
    area = (water[:, 3:5] - water[:, :2]).prod(axis=1).sum()
    assert area == level.room[3] * level.room[4] - 32 * 256**2
    assert not touching(known.points, np.vstack([v.boxes for v in level.volumes])).any()
    assert (known.lengths - known.wet_lengths)[known.hazards > 0].max() < 2 * 128 * 2**0.5


def test_the_ledge_keeps_a_bot_from_taking_the_dry_way_to_the_flag():
    level = family_level("moat", 4, 0)
    flag, ledge, corner = level.nav.points[6:9].tolist()
    world = World(level, 0)
    player = world.join()
    player.command(Move(corner))
    world.step(3)
    for _ in range(40):
        player.command(Move(flag))
        player.command(Jump(double=True))
        world.step(0.45)
    assert ledge[0] - 100 < player.position[0] < ledge[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_stored_parameters_rebuild_the_level(kind):
    level = family_level(kind, 10, 3, {"Slack": 0.2})
    assert level_text(make_level(kind, level.parameters, 3, solver=None)) == level_text(level)
    assert make_level(kind, level.parameters, 4, solver=None).items != level.items


@pytest.mark.parametrize(("kind", "digest"), [("marsh", "927c2cabf7"), ("moat", "1c4173dcce")])
def test_levels_change_only_with_the_generator_version(kind, digest):
    level = make_level(kind, seed=1, solver=None)
    text = repr(problem_of(level).edges.tolist())
    assert (level.generator_version, hashlib.sha256(text.encode()).hexdigest()[:10]) == (2, digest)


def test_a_solver_can_improve_a_certificate_but_never_lose_it(monkeypatch):
    own = make_level("moat", {"Slack": 0.5}, solver=None).certificate
    better = make_level("moat", {"Slack": 0.5}).certificate
    assert (own.solver, better.status) == ("generator", "optimal")
    assert better.cost < own.cost
    answer = Planner.answer
    nothing = {"status": "timeout", "plan": None, "cost": None}
    monkeypatch.setattr(Planner, "answer", lambda *given: replace(answer(*given), **nothing))
    assert make_level("moat", {"Slack": 0.5}).certificate == own


def test_a_moat_that_nobody_survives_is_still_built():
    assert (
        make_level(
            "moat", {"NumMiniHealthPacks": 4, "MoatDamage": 199, "Slack": 0}
        ).certificate.status
        == "unsolvable"
    )


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("marsh", {"DamagePerSec": 90}, "no plan even with the islands at their closest"),
        ("marsh", {"DamagePerSec": 0.5}, "DamagePerSec = 0.5: must be greater than or equal to 1"),
        ("marsh", {"NumHealthPacks": 10**6}, "NumHealthPacks"),
        ("moat", {"DamagePerSec": 90}, "no way to the moat alive"),
        ("moat", {"Spacing": 10**5}, "no way to the moat alive"),
        ("moat", {"Slack": -0.1}, "Slack"),
        ("moat", {"NumHealthPacks": 3}, "did you mean NumMiniHealthPacks"),
    ],
)
def test_what_cannot_be_built(kind, settings, message):
    with pytest.raises(InputError, match=message):
        make_level(kind, settings)
