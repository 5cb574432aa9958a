"""The second bot of docs/bots.md. It finds its way, and gives medkits time to return."""

from botbench.bots.walker import Navigator, Walker


class Seeker(Walker):
    def start(self, known_map, seed):
        super().start(known_map, seed)
        self.navigator = Navigator(known_map)
        self.chosen = {item.node: -99 for item in known_map.items}

    def next_route(self, observation):
        now, far = observation.time, self.navigator.distances(observation.position)
        node = min(self.chosen, key=lambda n: (now - self.chosen[n] < 35, far[n]))
        self.chosen[node] = now
        return self.navigator.route(observation.position, node)
