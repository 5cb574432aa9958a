"""A family to copy: botbench compare examples/my_family.py:Ring"""

import random

from botbench import DetourProblem


class Ring:
    """A ring of wet edges with a medkit at each stop. The flag is half-way round."""

    kind = "detour"
    size_name = "medkits"
    sizes = (2, 4, 8, 16, 32)

    def __init__(self, damage=20):
        self.damage = damage

    def problem(self, size, seed):
        rng = random.Random(seed)
        stops = size + 1
        edges = []
        for here in range(stops):
            there, cost = (here + 1) % stops, rng.randint(100, 200)
            edges += [(here, there, cost, self.damage), (there, here, cost, self.damage)]
        return DetourProblem(
            health=100,
            max_health=100,
            start=0,
            flag=stops // 2,
            home=0,
            edges=edges,
            medkits=[(stop, 25) for stop in range(1, stops)],
        )
