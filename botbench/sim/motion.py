"""How a body runs, jumps, lands and slides along walls."""

from math import inf, sqrt

from botbench.core.compiling import step
from botbench.core.rules import BODY_HEIGHT, RUN_SPEED, STEP_HEIGHT
from botbench.sim.contacts import hurt
from botbench.sim.geometry import is_within, offset_from
from botbench.sim.grid import thing_in
from botbench.sim.records import BUMPED, FALL, FELL, LANDED, LIFT, Arena, Record, emit

SAFE_LANDING_SPEED = 1200.0
WATER_CUSHION = 100.0
HAIR = 1e-7
"""How long a body goes on past the moment at which something happens."""
SKIN = 1e-3
"""Lengths and speeds below this are rounding."""


@step
def arrive(body: Record) -> None:
    """Tick off the points of the move that the body has reached."""
    while body.grounded and body.legs > 0 and _distance_to_go(body) < SKIN:
        body.x, body.y = body.first_x, body.first_y
        body.first_x, body.first_y = body.then_x, body.then_y
        body.legs -= 1


@step
def seconds_to_arrive(body: Record) -> float:
    return _distance_to_go(body) / RUN_SPEED if body.grounded and body.legs > 0 else inf


@step
def find_footing(arena: Arena, body: Record, near: range, now: float) -> None:
    floor, ceiling = _floor_and_ceiling(arena, body, near)
    if body.grounded:
        if floor >= body.z - STEP_HEIGHT:
            body.z = floor
        else:
            body.grounded = False
            emit(arena, now, FELL, 0, 0)
    elif body.z < floor or (body.z == floor and body.vz <= 0):
        _land(arena, body, floor, now)
    body.at_ceiling = not body.grounded and body.z >= ceiling - BODY_HEIGHT and body.vz >= 0
    if body.at_ceiling:
        body.z, body.vz = ceiling - BODY_HEIGHT, 0.0


@step
def aim(body: Record) -> None:
    """On the ground a body turns at once. In the air it cannot steer."""
    if not body.grounded:
        return
    body.run_x = body.run_y = 0.0
    distance = _distance_to_go(body)
    if body.legs > 0 and distance > 0:
        body.face_x = (body.first_x - body.x) / distance
        body.face_y = (body.first_y - body.y) / distance
        body.run_x, body.run_y = RUN_SPEED * body.face_x, RUN_SPEED * body.face_y


@step
def push_off(body: Record, now: float) -> None:
    if body.jump_speed > 0:
        body.vz, body.grounded, body.jump_speed = body.jump_speed, False, 0.0
        if body.leaps:
            body.legs = 0
    if now >= body.second_at:
        body.vz, body.grounded, body.second_at = body.second_speed, False, inf
    body.wake_at = min(body.wake_at, body.second_at)


@step
def slide(arena: Arena, body: Record, near: range, now: float) -> None:
    """Take from the velocity whatever leads into a wall. Wedged between two, the body stops."""
    body.vx, body.vy = body.run_x, body.run_y
    sliding = _deflect(arena, body, near)
    if sliding and _deflect(arena, body, near):
        body.vx = body.vy = 0.0
    if sliding and not body.sliding:
        emit(arena, now, BUMPED, 0, 0)
    body.sliding = sliding


@step
def is_in_the_way(thing: Record, body: Record) -> bool:
    """Whether the thing is solid, too high to step onto and too low to pass under."""
    climb = STEP_HEIGHT if body.grounded else 0.0
    return (
        thing.kind <= LIFT and thing.z1 > body.z + climb and thing.z0 < body.z + BODY_HEIGHT - SKIN
    )


@step
def _distance_to_go(body: Record) -> float:
    dx, dy = body.first_x - body.x, body.first_y - body.y
    return sqrt(dx * dx + dy * dy)


@step
def _floor_and_ceiling(arena: Arena, body: Record, near: range) -> tuple[float, float]:
    floor, ceiling = -inf, inf
    overshoot = SKIN + abs(body.vz) * 2 * HAIR
    for slot in near:
        thing = thing_in(arena, slot)
        if thing.kind <= LIFT and is_within(thing.reach, thing, body):
            climb = STEP_HEIGHT if body.grounded or thing.kind == LIFT else overshoot
            if thing.z1 <= body.z + climb:
                floor = max(floor, thing.z1)
            elif thing.z0 >= body.z + BODY_HEIGHT - overshoot:
                ceiling = min(ceiling, thing.z0)
    return floor, ceiling


@step
def _land(arena: Arena, body: Record, floor: float, now: float) -> None:
    speed = -body.vz - (WATER_CUSHION if body.volume >= 0 else 0.0)
    body.z, body.vz, body.grounded = floor, 0.0, True
    emit(arena, now, LANDED, 0, 0)
    hurt(arena, body, now, FALL, int(100 * (speed - SAFE_LANDING_SPEED) / SAFE_LANDING_SPEED))


@step
def _deflect(arena: Arena, body: Record, near: range) -> bool:
    deflected = False
    for slot in near:
        thing = thing_in(arena, slot)
        if is_in_the_way(thing, body) and is_within(thing.reach, thing, body):
            dx, dy = offset_from(thing, body)
            inward = -(dx * body.vx + dy * body.vy)
            if inward > 1e-6:
                body.vx += dx * inward / (dx * dx + dy * dy)
                body.vy += dy * inward / (dx * dx + dy * dy)
                deflected = True
    return deflected
