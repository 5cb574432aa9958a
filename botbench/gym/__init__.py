"""Gymnasium environments. Importing this package registers them."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note("botbench.gym needs Gymnasium: pip install gymnasium")
    raise

from botbench.core.level_kinds import LEVEL_KINDS
from botbench.gym.policy import PolicyBot

__all__ = ["PolicyBot"]

for kind in LEVEL_KINDS:
    gymnasium.register(
        f"botbench/{kind.capitalize()}-v0", "botbench.gym.env:LevelEnv", kwargs={"kind": kind}
    )
