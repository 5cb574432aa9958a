"""The survival problem: in which order to take medkits that return, so as to outlast a drain."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from botbench.core.check import PlanCost, Problem, checked_index, is_list
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.limits import MAX_HEALTH, MAX_SURVIVAL_MEDKITS
from botbench.core.ranges import Floats
from botbench.core.rules import RESPAWN_SECONDS

HORIZON_SECONDS = 600.0
MAX_SECONDS = 10**6


class Pickup(NamedTuple):
    medkit: int
    time: float
    health: float
    """Just after it."""


@dataclass(frozen=True, eq=False)
class SurvivalProblem(Problem):
    """Take medkits in an order that outlasts a `drain` until the `horizon`.

    Tables have a column for each medkit, and a row for each and a last one for the start.
    Times are seconds from now. Lists are converted.
    """

    kind: ClassVar[str] = "survival"

    seconds: Floats
    """The time on the way, or `inf` if there is no way."""
    damage: Floats
    """What the way costs on top of the drain."""
    heals: Floats
    caps: Floats
    """The health past which each medkit does not heal."""
    back_in: Floats
    """When each medkit returns: 0 if it is there."""
    health: float
    drain: float
    """Damage a second, above 0."""
    horizon: float = HORIZON_SECONDS

    def __post_init__(self) -> None:
        if not is_list(self.heals) or len(self.heals) > MAX_SURVIVAL_MEDKITS:
            raise InputError(f"heals: expected a list of at most {MAX_SURVIVAL_MEDKITS:,} numbers")
        row = (len(self.heals),)
        table = (len(self.heals) + 1, *row)
        for name, shape, highest in (
            ("seconds", table, math.inf),
            ("damage", table, math.inf),
            ("heals", row, MAX_HEALTH),
            ("caps", row, MAX_HEALTH),
            ("back_in", row, MAX_SECONDS),
        ):
            object.__setattr__(self, name, _floats(name, getattr(self, name), shape, highest))
        for name, most in ("health", MAX_HEALTH), ("drain", MAX_HEALTH), ("horizon", MAX_SECONDS):
            value = float(_floats(name, getattr(self, name), (), most))
            if not value:
                raise InputError(f"{name}: must be above 0")
            object.__setattr__(self, name, value)

    def pickups(self, steps: Any) -> list[Pickup]:
        """The bot goes to each medkit in turn, and waits there if it is not back yet."""
        pickups, back_at = [], self.back_in.copy()
        at, now, health = len(self.heals), 0.0, self.health
        for number, step in enumerate(steps, 1):
            medkit = checked_index(step, len(self.heals), "medkit")
            if self.seconds[at, medkit] == math.inf:
                raise IllegalPlan(f"step {number}: there is no way to medkit {medkit}")
            then = max(now + self.seconds[at, medkit], back_at[medkit])
            left = health - self.drain * (then - now) - self.damage[at, medkit]
            if left <= 0:
                raise IllegalPlan(f"step {number}: the bot dies before it takes medkit {medkit}")
            health = max(left, min(left + self.heals[medkit], self.caps[medkit]))
            at, now, back_at[medkit] = medkit, then, then + RESPAWN_SECONDS
            pickups.append(Pickup(medkit, float(now), float(health)))
        return pickups

    def replay(self, steps: Any) -> PlanCost:
        """After its last pickup the bot stands still until the drain has killed it."""
        pickups = self.pickups(steps)
        time, health = pickups[-1][1:] if pickups else (0.0, self.health)
        # Rounded, so that orders whose sums differ only in their last bits cost the same.
        return PlanCost(round(max(0.0, self.horizon - time - health / self.drain), 6))


def _floats(name: str, values: Any, shape: tuple[int, ...], highest: float) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = np.array(np.where(np.equal(array, np.array(None)), math.inf, array).tolist())
    except ValueError:
        array = np.array(None)
    if array.shape != shape or array.dtype.kind not in "iuf":
        wanted = " rows of ".join(map(str, shape)) + " numbers" if shape else "a number"
        raise InputError(f"{name}: expected {wanted}")
    for place in np.argwhere(~((array >= 0) & (array <= highest)))[:1]:
        where = "".join(f"[{index}]" for index in place)
        allowed = "zero or more" if highest == math.inf else f"from 0 to {highest:,}"
        raise InputError(f"{name}{where}: must be {allowed}, not {array[tuple(place)]:g}")
    return array.astype(np.float64)
