"""The simulator behind Gymnasium's interface."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from botbench.bots.loading import load_bot
from botbench.core.errors import InputError
from botbench.core.known_map import KnownMap
from botbench.core.rules import DECISION_SECONDS
from botbench.core.survey import known_map
from botbench.experiments.episodes.bot_worker import check_episode
from botbench.formats.settings import Configs
from botbench.generators.catalog import build_level, level_parameters
from botbench.gym.camera import Camera
from botbench.gym.observations import SIZE, Features, Sensor
from botbench.gym.tasks import task_type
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
        self._kind, self._level_seed = kind, level_seed
        self.render_mode = render_mode
        self._build(level_seed or 0)
        self.seconds = self._task.seconds if seconds is None else seconds
        check_episode(self.seconds)
        self.action_space = gymnasium.spaces.Discrete(len(self._task.actions))
        self.observation_space = gymnasium.spaces.Box(-1, 1, (SIZE,), np.float32)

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
        self._task.reset()
        self._score, self._steps = self._task.score(self._player, self.seconds), 0
        return self._sensor.read(1.0), {"level_seed": level_seed}

    def step(self, action: int) -> Step:
        self._player.stride(*self._task.action(action))
        self._player.events.clear()
        return self._finish_step()

    def play(self, bot: Any, seed: int | None = None, level_seed: int | None = None) -> float:
        """The return of a bot, given by name or class, under the same reward and ending."""
        self.reset(seed=seed, options=None if level_seed is None else {"level_seed": level_seed})
        with load_bot(bot) as playing:
            playing.start(self.known_map, self._episode_seed)
            total, terminated, truncated = 0.0, False, False
            while not (terminated or truncated):
                for command in as_commands(playing.act(self._player.observe())):
                    self._player.command(command)
                _, reward, terminated, truncated, _ = self._finish_step()
                total += reward
        return total

    def render(self) -> NDArray[np.uint8] | None:
        return self._camera.frame() if self._camera else None

    def _build(self, level_seed: int) -> None:
        self.level = build_level(self._kind, self._parameters, level_seed)
        self._task, self._world = task_type(self._kind)(self.level), World(self.level)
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
        before, self._score = self._score, self._task.score(player, self.seconds)
        terminated = player.deaths > 0 or player.captures > 0
        truncated = not terminated and now >= self.seconds
        success = (terminated or truncated) and self._task.is_success(player)
        cause = None
        if player.deaths:
            cause = next((event.cause for event in player.events if event.kind == "died"), None)
        # Learning libraries differ on the name for success.
        info = {"success": success, "is_success": success, "cause_of_death": cause}
        features = self._sensor.read(1 - now / self.seconds)
        return features, float(self._score - before), terminated, truncated, info
