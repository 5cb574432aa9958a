"""Gymnasium environments. Importing this package registers them."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note("botbench.gym needs Gymnasium: pip install gymnasium")
    raise

for kind in ("maze", "lava", "water", "flood"):
    gymnasium.register(
        f"botbench/{kind.capitalize()}-v0", "botbench.gym.env:LevelEnv", kwargs={"kind": kind}
    )
