"""A bot in one file. Try it with `botbench run maze.json --bot examples/my_bot.py:Wanderer`."""

import math
import random

from botbench import Move


class Wanderer:
    """Walks the nav graph at random, prefers new places, and grabs any medkit that it sees."""

    def start(self, known_map, seed):
        self.map = known_map
        self.random = random.Random(seed)
        self.visits = [0] * len(known_map.points)
        self.neighbours = [[] for _ in known_map.points]
        for origin, target, _ in known_map.edges:
            self.neighbours[origin].append(target)

    def act(self, observation):
        if any(observation.velocity):
            return None  # Still on the way.
        points = self.map.points
        here = min(range(len(points)), key=lambda n: math.dist(points[n], observation.position))
        self.visits[here] += 1
        options = self.neighbours[here] or [here]
        in_sight = {self.map.items[i].node for i, there in observation.view.items.items() if there}
        best = min(options, key=lambda n: (n not in in_sight, self.visits[n], self.random.random()))
        return Move(points[best])
