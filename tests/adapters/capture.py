"""Plans for levels with flags, and what becomes of them in the simulator."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from botbench.adapters.planner import Planner
from botbench.adapters.route import positions
from botbench.bots.walker import Walker
from tests.bots.arena import episode, events


@cache
def _planner():
    return Planner("labels", budget=math.inf, work=20_000_000)


def solve(problem):
    return _planner().plan(problem)


def repriced(problem, costs):
    edges = problem.edges.copy()
    edges[:, 2] = costs
    return replace(problem, edges=edges)


class OneRoute(Walker):
    careful = True

    def __init__(self, route):
        self.route = route

    def next_route(self, observation):
        route, self.route = self.route, []
        return route


def assert_captures(level, task, plan):
    """Returns the damage taken."""
    route = task.route(plan)
    seconds = np.abs(np.diff(positions(route), axis=0)).sum() / 440 + 32 * len(route)
    seen = episode(level, OneRoute(route), seconds, until="captured")
    assert not events(seen, "died")
    assert events(seen, "captured")
    return sum(event.amount for event in events(seen, "damaged"))


def planned_damage(problem, plan):
    return sum(problem.edges[step[1], 3] for step in plan if step[0] == "move")
