"""The plan check that every solver's answer passes through."""

import reprlib
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from botbench.core.detour import DetourProblem
from botbench.core.errors import IllegalPlan
from botbench.core.tour import TourProblem

Problem = DetourProblem | TourProblem


@dataclass(frozen=True)
class Score:
    cost: float
    detours: int | None = None


def check_plan(problem: Problem, plan: Any) -> Score:
    """Replay the plan and price it, or raise `IllegalPlan` with the first fault."""
    if not isinstance(plan, list | tuple | np.ndarray):
        raise IllegalPlan(f"a plan is a list, not {reprlib.repr(plan)}")
    if isinstance(problem, TourProblem):
        return _check_tour(problem, plan)
    return _check_detours(problem, plan)


def _index(value: Any, count: int, noun: str) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or not 0 <= value < count:
        raise IllegalPlan(f"there is no {noun} {reprlib.repr(value)}")
    return int(value)


def _check_tour(problem: TourProblem, plan: Any) -> Score:
    size = len(problem.distances)
    order = np.array([_index(city, size, "city") for city in plan], dtype=np.int64)
    visits = np.bincount(order, minlength=size)
    for city in np.flatnonzero(visits != 1)[:1]:
        raise IllegalPlan(f"{problem.name(city)} is visited {visits[city]} times")
    following = np.roll(order, -1)
    legs = problem.distances[order, following]
    for leg in np.flatnonzero(np.isinf(legs))[:1]:
        here, there = problem.name(order[leg]), problem.name(following[leg])
        raise IllegalPlan(f"there is no path from {here} to {there}")
    return Score(problem.length(order))


class _Run:
    """A bot following a detour plan."""

    def __init__(self, problem: DetourProblem) -> None:
        self.problem = problem
        self.node, self.health = problem.start, problem.health
        self.has_flag, self.taken = problem.has_flag, set(problem.taken)
        self.cost = self.detours = 0
        self.healed_at_this_stop = False

    def do(self, step: Any) -> None:
        match step:
            case ["move", edge]:
                self.move(_index(edge, len(self.problem.edges), "edge"))
            case ["take", medkit]:
                self.take(_index(medkit, len(self.problem.medkits), "medkit"))
            case ["grab"]:
                self.grab()
            case _:
                raise IllegalPlan(f"{reprlib.repr(step)} is not a move, a take or a grab")

    def move(self, edge: int) -> None:
        origin, target, cost, damage = self.problem.edges[edge].tolist()
        if origin != self.node:
            raise IllegalPlan(f"edge {edge} leaves node {origin}, but the bot is at {self.node}")
        if damage >= self.health:
            raise IllegalPlan(
                f"edge {edge} does {damage} damage to a bot with {self.health} health"
            )
        self.node = target
        self.health -= damage
        self.cost += cost
        self.healed_at_this_stop = False

    def take(self, medkit: int) -> None:
        node, heal = self.problem.medkits[medkit].tolist()
        if node != self.node:
            raise IllegalPlan(f"medkit {medkit} is at node {node}, but the bot is at {self.node}")
        if medkit in self.taken:
            raise IllegalPlan(f"medkit {medkit} is already taken")
        self.taken.add(medkit)
        self.health = min(self.health + heal, self.problem.max_health)
        self.detours += not self.healed_at_this_stop
        self.healed_at_this_stop = True

    def grab(self) -> None:
        if self.has_flag:
            raise IllegalPlan("the bot already has the flag")
        if self.node != self.problem.flag:
            raise IllegalPlan(f"the flag is at node {self.problem.flag}, not at {self.node}")
        self.has_flag = True
        self.taken.clear()


def _check_detours(problem: DetourProblem, plan: Any) -> Score:
    run = _Run(problem)
    for number, step in enumerate(plan, 1):
        try:
            run.do(step)
        except IllegalPlan as fault:
            raise IllegalPlan(f"step {number}: {fault}") from None
    if not run.has_flag:
        raise IllegalPlan("the plan ends without the flag")
    if run.node != problem.home:
        raise IllegalPlan(f"the plan ends at node {run.node}, but home is {problem.home}")
    return Score(run.cost, run.detours)
