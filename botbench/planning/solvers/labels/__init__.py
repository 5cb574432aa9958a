"""An exact label-setting search for detour problems. docs/labels.md explains the method."""

from typing import ClassVar

import numpy as np

from botbench.core.detour import DetourProblem
from botbench.planning.protocol import Answer, Deadline


class Labels:
    kinds: ClassVar[set[str]] = {"detour"}
    version = "2"
    proves_optimality = True
    specialised = True
    honours_work = True

    def warm_up(self, kind: str) -> None:
        """Solve a problem by rounds and by beams, which needs every kernel."""
        from botbench.planning.solvers.labels.portfolio import warm_up

        edges, medkits = np.array([[0, 1, 1, 1], [1, 2, 1, 1]]), np.array([[0, 1]])
        problem = DetourProblem(
            health=2, max_health=3, start=0, flag=2, home=2, edges=edges, medkits=medkits
        )
        warm_up(problem)

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        from botbench.planning.solvers.labels.portfolio import solve

        return solve(problem, deadline)
