"""A policy that was trained in an environment, as a bot for `run` and `tournament`."""

from abc import ABC, abstractmethod

from botbench.core.errors import Failure
from botbench.core.known_map import KnownMap
from botbench.gym.observations import Features, Sensor
from botbench.gym.tasks import task_type
from botbench.sim.protocol import Observation
from botbench.sim.world import LazyView


class PolicyBot(ABC):
    """A bot that sees and moves as an agent does in the environment for its kind of level.

    A subclass has only to `choose`. Each new life, and each capture, begins another of the
    environment's episodes. It plays in the simulator only, as no server tells where the walls are.
    """

    seconds: float | None = None
    """The environment's `seconds`, if the policy was trained with other than the default."""

    @abstractmethod
    def choose(self, features: Features) -> int:
        """The action for one of the environment's observations."""

    def start(self, known_map: KnownMap, seed: int) -> None:
        self._sensor: Sensor | None = None
        self._began = 0.0

    def act(self, observation: Observation) -> None:
        if not isinstance(observation.view, LazyView):
            raise Failure("a trained policy plays only in the simulator, not over a socket")
        player = observation.view.player
        task = task_type(player.world.level.kind)
        self._sensor = self._sensor or Sensor(player, task.tile)
        if observation.happened("spawned") or observation.happened("captured"):
            self._began = observation.time
        share_left = 1 - (observation.time - self._began) / (self.seconds or task.seconds)
        player.stride(*task.action(self.choose(self._sensor.read(max(share_left, 0.0)))))
