"""The simulator behind Gymnasium's interface."""

import operator
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from botbench.bots.loading import load_bot
from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.core.rules import DECISION_SECONDS
from botbench.core.survey import known_map
from botbench.experiments.episodes.bot_worker import check_episode
from botbench.formats.settings import Configs
from botbench.generators.catalog import build_level, level_parameters
from botbench.gym.camera import Camera
from botbench.gym.observations import SIZE, Features, Sensor
from botbench.gym.tasks import TASKS
from botbench.sim.protocol import as_commands
from botbench.sim.world import World

_SEEDS = 2**31

Step = tuple[Features, float, bool, bool, dict[str, Any]]


class LevelEnv(gymnasium.Env[Features, Any]):
    """Any other keyword is a parameter of the generator, such as `Detours=4`.

    `level_seed` picks the level; None draws a new one for each episode.
    """

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        kind: str,
        level_seed: int | None = 0,
        seconds: float | None = None,
        configs: Configs = (),
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f'render_mode must be "rgb_array" or None, not {render_mode!r}')
        self._parameters = level_parameters(kind, settings, configs)
        self._kind, self._task, self._level_seed = kind, TASKS[LEVEL_KINDS[kind].score], level_seed
        self.seconds = self._task.seconds if seconds is None else seconds
        check_episode(self.seconds)
        self.render_mode = render_mode
        self._strides = dict(enumerate(self._task.actions))
        self.action_space = gymnasium.spaces.Discrete(len(self._strides))
        self.observation_space = gymnasium.spaces.Box(-1, 1, (SIZE,), np.float32)
        self._build(level_seed or 0)

    @property
    def known_map(self) -> KnownMap:
        return known_map(self.level)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        """`options={"level_seed": n}` picks the level for this episode alone."""
        super().reset(seed=seed)
        self._episode_seed = self._draw_seed() if seed is None else seed
        level_seed = (options or {}).get("level_seed", self._level_seed)
        if level_seed is None:
            level_seed = self._draw_seed()
        if level_seed != self.level.seed:
            self._build(level_seed)
        self._world.reset(self._episode_seed)
        self._score, self._steps = 0.0, 0
        return self._sensor.read(1.0), {"level_seed": level_seed}

    def step(self, action: int) -> Step:
        try:
            stride = self._strides[operator.index(action)]
        except (TypeError, KeyError):
            raise InputError(
                f"an action is a whole number from 0 to {len(self._strides) - 1}, not {action!r}"
            ) from None
        self._player.events.clear()
        self._player.stride(*stride)
        return self._finish_step()

    def play(self, bot: Any, seed: int | None = None, level_seed: int | None = None) -> float:
        """The return of a bot, given by name or class, under the same reward and ending."""
        self.reset(seed=seed, options=None if level_seed is None else {"level_seed": level_seed})
        with load_bot(bot) as playing:
            playing.start(self.known_map, self._episode_seed)
            terminated = truncated = False
            while not (terminated or truncated):
                for command in as_commands(playing.act(self._player.observe())):
                    self._player.command(command)
                _, _, terminated, truncated, _ = self._finish_step()
        return self._score

    def render(self) -> NDArray[np.uint8] | None:
        return self._camera.frame() if self._camera else None

    def _build(self, level_seed: int) -> None:
        self.level = build_level(self._kind, self._parameters, level_seed)
        self._world = World(self.level)
        self._player = self._world.join("agent", auto_respawn=False)
        self._sensor = Sensor(self._player, self._task.tile)
        self._camera = Camera(self._player) if self.render_mode else None

    def _draw_seed(self) -> int:
        return int(self.np_random.random() * _SEEDS)

    def _finish_step(self) -> Step:
        player = self._player
        self._steps += 1
        now = min(self._steps * DECISION_SECONDS, self.seconds)
        self._world.run_until(now)
        before, self._score = self._score, float(self._task.score(player, self.seconds))
        ended = player.deaths > 0 or player.captures > 0
        features = self._sensor.read(1 - now / self.seconds)
        return features, self._score - before, ended, not ended and now >= self.seconds, {}
