"""How a body's horizontal velocity follows its move: acceleration, turning, braking, air control.

The velocity is worked out for one stretch of time after another. A stretch is a tick while the
velocity changes, and lasts until the next turn or halt while it is steady. During a stretch the
body glides in a straight line, at the mean of the velocities at its two ends.
"""

from math import exp, inf, sqrt

from botbench.core import rules
from botbench.core.compiling import step
from botbench.core.rules import ACCELERATION, AIR_CONTROL, ARRIVAL_RADIUS, RUN_SPEED, TICK_SECONDS
from botbench.sim.arena import ROUNDING, Record

BRAKING_FACTOR = 2.0
"""Friction counts this many times for a body that has no move."""
RESTING_SPEED = 10.0
"""A body that slides more slowly stops."""
ALIGNED_SPEED = RUN_SPEED / 100
"""A body with less sideways speed has finished its turn."""
ON_THE_POINT = 0.01

Stretch = tuple[float, float, float]
"""How long it lasts, and the velocity at its end."""

accelerate = step(rules.accelerate)


@step
def steer(settings: Record, body: Record, now: float) -> None:
    """Begin the next stretch."""
    distance = _arrive(body, now)
    dx, dy = body.face_x, body.face_y
    if body.legs > 0 and distance > 0:
        dx, dy = (body.first_x - body.x) / distance, (body.first_y - body.y) / distance
        if distance > 1:
            body.face_x, body.face_y = dx, dy
    if not body.grounded:
        seconds, vx, vy = _fly(settings, body, dx, dy, distance)
    elif body.legs == 0:
        seconds, vx, vy = _coast(body, settings.friction)
    else:
        seconds, vx, vy = _run(body, dx, dy, distance, settings.friction)
    body.steer_at = now + seconds
    body.ax, body.ay = (vx - body.vx) / seconds, (vy - body.vy) / seconds
    body.glide_x, body.glide_y = (body.vx + vx) / 2, (body.vy + vy) / 2


@step
def _arrive(body: Record, now: float) -> float:
    """Tick off the points of the move that the body has reached, and return the way to the next."""
    distance = _length(body.first_x - body.x, body.first_y - body.y)
    if body.legs == 2 and distance < ARRIVAL_RADIUS + ROUNDING:
        body.first_x, body.first_y, body.legs = body.then_x, body.then_y, 1
        distance = _length(body.first_x - body.x, body.first_y - body.y)
    halted = body.grounded and _length(body.vx, body.vy) < RESTING_SPEED
    if body.legs == 1 and halted and distance < ON_THE_POINT:
        body.x, body.y, body.vx, body.vy, body.legs = body.first_x, body.first_y, 0.0, 0.0, 0
        body.wake_at = now  # Halting calls a lift.
    return distance


@step
def _coast(body: Record, friction: float) -> Stretch:
    if _length(body.vx, body.vy) < RESTING_SPEED:
        body.vx = body.vy = 0.0
        return inf, 0.0, 0.0
    kept = exp(-BRAKING_FACTOR * friction * TICK_SECONDS)
    return TICK_SECONDS, body.vx * kept, body.vy * kept


@step
def _run(body: Record, dx: float, dy: float, distance: float, friction: float) -> Stretch:
    """Towards a point at this `distance` along (dx, dy). At its last point a body halts."""
    speed = _length(body.vx, body.vy)
    along, across = body.vx * dx + body.vy * dy, body.vx * dy - body.vy * dx
    braking = ACCELERATION + friction * RUN_SPEED
    if abs(across) < ALIGNED_SPEED and along > -ALIGNED_SPEED:
        speed = min(speed, RUN_SPEED)
        body.vx, body.vy = speed * dx, speed * dy
        seconds, speed = _run_straight(speed, distance, body.legs == 1, braking)
        return seconds, speed * dx, speed * dy
    would_circle = 2 * across * across >= braking * distance
    must_halt = body.legs == 1 and distance <= max(speed * speed / (2 * braking), ARRIVAL_RADIUS)
    if would_circle or must_halt:
        seconds = min(TICK_SECONDS, speed / braking)
        kept = 1 - braking * seconds / speed
        return seconds, body.vx * kept, body.vy * kept
    vx, vy = accelerate(body.vx, body.vy, dx, dy, ACCELERATION, friction)
    return TICK_SECONDS, vx, vy


@step
def _run_straight(
    speed: float, distance: float, halts: bool, braking: float
) -> tuple[float, float]:
    """Speed up, keep the speed, or brake to halt on the point: for how long, to what speed."""
    top, steady = RUN_SPEED, distance - ARRIVAL_RADIUS
    if halts:
        peak = braking * (speed * speed + 2 * ACCELERATION * distance) / (braking + ACCELERATION)
        top, steady = min(sqrt(peak), RUN_SPEED), distance - speed * speed / (2 * braking)
    if speed < top - ROUNDING:
        seconds = min(TICK_SECONDS, (top - speed) / ACCELERATION)
        return seconds, speed + ACCELERATION * seconds
    if steady > ROUNDING / 2:
        return steady / speed, speed
    seconds = min(TICK_SECONDS, speed / braking)
    return seconds, speed - braking * seconds


@step
def _fly(settings: Record, body: Record, dx: float, dy: float, distance: float) -> Stretch:
    vx, vy = body.vx, body.vy
    if body.legs > 0 and distance > ARRIVAL_RADIUS:
        vx, vy = accelerate(vx, vy, dx, dy, AIR_CONTROL * ACCELERATION, 0.0)
    limit = settings.terminal_velocity
    vx = _pulled(vx, settings.gravity_x * TICK_SECONDS, limit)
    vy = _pulled(vy, settings.gravity_y * TICK_SECONDS, limit)
    return TICK_SECONDS, vx, vy


@step
def _pulled(speed: float, change: float, limit: float) -> float:
    return min(max(speed + change, min(speed, -limit)), max(speed, limit))


@step
def _length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)
