"""Tiny problems that warm a solver up before its clock starts."""

from typing import Any

from botbench.core.check import Problem
from botbench.core.detour import DetourProblem
from botbench.core.tour import TourProblem


def tiny_problem(kind: str) -> Problem:
    if kind == "tour":
        distances: Any = [[abs(a - b) + (a != b) for b in range(5)] for a in range(5)]
        return TourProblem(distances)
    edges: Any = [[0, 1, 768, 30], [1, 0, 768, 30], [1, 2, 768, 30], [2, 1, 768, 30]]
    medkits: Any = [[1, 25], [1, 25]]
    return DetourProblem(
        health=100, max_health=100, start=0, flag=2, home=0, edges=edges, medkits=medkits
    )
