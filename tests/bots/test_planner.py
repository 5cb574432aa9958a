from functools import cache
from itertools import product

import numpy as np
import pytest

from botbench.adapters.planner import Planner
from botbench.adapters.route import Waypoint, walk
from botbench.bots.baselines import Direct, Nearest
from botbench.bots.planner import PlannerBot
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.generators.catalog import make_level
from botbench.sim.protocol import Respawn
from tests.bots.arena import episode, events


@cache
def planner():
    return Planner(budget=np.inf, work=1e6)


def captures(level, bot, seconds=120):
    return len(events(episode(level, bot, seconds), "captured"))


class Shafts(Direct):
    """A short heuristic: on a run, enter every nth shaft and run over both of its medkits."""

    def __init__(self, nth, respawns):
        self.nth, self.respawns, self.passed = nth, respawns, 0

    def changes_its_mind(self, observation):
        return observation.happened("spawned")

    def act(self, observation):
        if self.respawns and observation.happened("captured"):
            return Respawn()
        return super().act(observation)

    def next_route(self, observation):
        items, route = self.known.items, []
        shafts = len(items) // 2
        for order, flag in ((range(shafts), 1), (reversed(range(shafts)), 0)):
            for shaft in order:
                self.passed += 1
                junction = walk(self.known, [2 + shaft])
                route += junction
                if self.passed % self.nth == 0:
                    pair = items[2 * shaft : 2 * shaft + 2]
                    landing = walk(self.known, [pair[0].node])
                    route += [*landing, *(Waypoint(i.position, i.node) for i in pair)]
                    route += landing + junction
            route += walk(self.known, [flag])
        return walk(self.known, [0]) + route


def best_heuristic(level):
    rivals = [Shafts(*choice) for choice in product(range(1, 6), (False, True))]
    return max(captures(level, bot) for bot in [*rivals, *map(Nearest, (30, 50, 70))])


@pytest.mark.parametrize("damage", [5, 7, 8, 9, 11])
def test_no_short_heuristic_captures_more_in_the_thesis_corridor(damage):
    level = make_level("water", {"DamagePerSec": damage}, solver=None)
    assert captures(level, PlannerBot(planner())) >= best_heuristic(level)


def test_it_wins_a_tournament_against_the_best_heuristic_for_each_level():
    settings = LEVEL_KINDS["water"].tournament_settings
    levels = [make_level("water", settings, seed, solver=None) for seed in range(10)]
    ours = sum(captures(level, PlannerBot(planner())) for level in levels)
    assert ours > sum(map(best_heuristic, levels))


def test_it_makes_a_detour_more_rather_than_wait_for_a_medkit():
    settings = {"CorridorLength": 1216, "DamagePerSec": 6, "NumShafts": 3}
    level = make_level("water", settings)
    seen = episode(level, PlannerBot(planner()), 45, until="captured")
    assert events(seen, "captured")
    assert len({event.item // 2 for event in events(seen, "picked_up")}) > level.certificate.detours


def test_it_never_waits_for_a_medkit_on_the_thesis_level():
    seen = episode(make_level("water"), PlannerBot(planner()), 300)
    times = [event.time for event in events(seen, "captured")]
    assert len(times) >= 13
    assert np.diff(times).max() < 1.1 * np.diff(times).min()
    assert {death.cause for death in events(seen, "died")} == {"respawn"}


def test_it_goes_on_without_a_respawn_while_its_health_is_enough():
    seen = episode(make_level("water", {"DamagePerSec": 1}), PlannerBot(planner()), 90)
    assert len(events(seen, "captured")) >= 5
    assert not events(seen, "died")


def test_it_follows_the_one_plan_of_a_solver_from_outside():
    with Planner("pyperplan", budget=60) as theirs:
        seen = episode(make_level("water"), PlannerBot(theirs), 60)
    assert len(events(seen, "captured")) >= 2


@pytest.mark.parametrize("kind", ["marsh", "moat"])
def test_it_captures_among_islands(kind):
    seconds = LEVEL_KINDS[kind].seconds
    seen = episode(make_level(kind, seed=1, solver=None), PlannerBot(planner()), seconds)
    assert events(seen, "captured")
    assert {death.cause for death in events(seen, "died")} <= {"respawn"}
