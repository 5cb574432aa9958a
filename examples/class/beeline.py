"""The first bot of docs/bots.md. It knows nothing of walls."""

from math import dist

from botbench import Move


class Beeline:
    def start(self, known_map, seed):
        self.medkits = [item.position for item in known_map.items]

    def act(self, observation):
        return Move(min(self.medkits, key=lambda spot: dist(spot, observation.position)))
