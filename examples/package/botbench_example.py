"""A solver and a bot that `pip install examples/package` makes known by name."""

import random

import numpy as np

from botbench import Answer, Move


class NearestCity:
    """Always goes on to the nearest city that it has not visited."""

    kinds = frozenset({"tour"})
    version = "1.0"

    def solve(self, problem, deadline, seed):
        distances = problem.distances
        tour = [0] if len(distances) else []
        visited = np.zeros(len(distances), dtype=bool)
        while len(tour) < len(distances):
            visited[tour[-1]] = True
            left = np.flatnonzero(~visited)
            tour.append(int(left[distances[tour[-1], left].argmin()]))
        if np.isinf(distances[tour, tour[1:] + tour[:1]]).any():
            return Answer("gave_up", message="the tour ran into a dead end")
        return Answer("feasible", tour)


class Wanderer:
    """Walks the nav graph at random."""

    def start(self, known_map, seed):
        self.map = known_map
        self.random = random.Random(seed)

    def act(self, observation):
        if any(observation.velocity):
            return None
        here = np.linalg.norm(self.map.points - observation.position, axis=1).argmin()
        neighbours = self.map.edges[self.map.edges[:, 0] == here, 1].tolist()
        return Move(self.map.points[self.random.choice(neighbours)]) if neighbours else None
