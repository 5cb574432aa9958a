"""The game's rules, shared by the planning model and the simulator.

Lengths are in Unreal units and times in game seconds.
"""

import math
from functools import cache

RUN_SPEED = 440.0
ACCELERATION = 2048.0
AIR_CONTROL = 0.35
"""The share of the acceleration that a body has in the air."""
GROUND_FRICTION = 8.0
RUN_UP = RUN_SPEED**2 / (2 * ACCELERATION)
"""How far a body runs from rest before it has its full speed."""
TICK_SECONDS = 1 / 64
"""A velocity that is changing is worked out this often."""

BODY_RADIUS = 25.0
BODY_HEIGHT = 88.0
STEP_HEIGHT = 35.0
ARRIVAL_RADIUS = BODY_RADIUS
"""A body turns for the next point of its move when it is this near to the present one."""

FULL_HEALTH = 100
SUPER_HEALTH = 199
MEDKIT_HEAL = 25
VIAL_HEAL = 5
HEALS = {"health_pack": MEDKIT_HEAL, "mini_health_pack": VIAL_HEAL}
HEALS_UP_TO = {"health_pack": FULL_HEALTH, "mini_health_pack": SUPER_HEALTH}
RESPAWN_SECONDS = 30.0
PICKUP_REACH = BODY_RADIUS + 32.0
FLAG_REACH = BODY_RADIUS + 48.0

JUMP_SPEED = 340.0
SECOND_JUMP_SPEED = 415.0

DECISION_SECONDS = 0.25
THINKING_SECONDS = 2.0
PAIN_SECONDS = 1.0

_SHORT_LEG = 256.0
"""A turn is judged by a leg this long. With a longer one it loses less."""


def accelerate(
    vx: float, vy: float, dx: float, dy: float, rate: float, friction: float
) -> tuple[float, float]:
    """The velocity after a tick of pushing at `rate` along the unit vector (dx, dy).

    Friction swings the velocity towards the push, and does not slow a body that runs straight.
    """
    speed, kept = math.sqrt(vx * vx + vy * vy), math.exp(-friction * TICK_SECONDS)
    push = speed * (1 - kept) + rate * TICK_SECONDS
    vx, vy = vx * kept + dx * push, vy * kept + dy * push
    excess = max(math.sqrt(vx * vx + vy * vy) / max(speed, RUN_SPEED), 1.0)
    return vx / excess, vy / excess


def start_loss(run_up: float = 0.0) -> float:
    """How far a body from rest has yet to fall behind one at full speed, after this `run_up`."""
    speed = min(math.sqrt(2 * ACCELERATION * run_up), RUN_SPEED)
    return (RUN_SPEED - speed) ** 2 / (2 * ACCELERATION)


@cache
def turn_loss(degrees: int, friction: float = GROUND_FRICTION) -> float:
    """How far a turning body falls behind one that could keep full speed through the corner."""
    # The leg after the corner runs along x.
    dx, dy = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    vx, vy, behind, aside = RUN_SPEED * dx, RUN_SPEED * dy, ARRIVAL_RADIUS * (dx - 1), 0.0
    while vx < RUN_SPEED - 0.1:
        next_vx, next_vy = accelerate(vx, vy, 1.0, 0.0, ACCELERATION, friction)
        behind += (RUN_SPEED - (vx + next_vx) / 2) * TICK_SECONDS
        aside += (vy + next_vy) / 2 * TICK_SECONDS
        vx, vy = next_vx, next_vy
    back_to_the_leg = math.hypot(_SHORT_LEG, aside - ARRIVAL_RADIUS * dy) - _SHORT_LEG
    return max(0.0, round(behind + back_to_the_leg, 1))


def pain_hits(seconds_inside: float) -> int:
    """A pain volume hits on entry and then once a second."""
    return 1 + math.floor(seconds_inside / PAIN_SECONDS)


def crossing_damage(wet_length: float, damage_per_second: int) -> int:
    """What it costs to run, without a pause, through one unbroken stretch of liquid."""
    return damage_per_second * pain_hits(wet_length / RUN_SPEED) if wet_length > 0 else 0
