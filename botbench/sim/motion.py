"""Advancing one body through time.

There are no fixed ticks. A body glides along a line, or a parabola, until the next moment at
which anything can change: it meets or leaves a thing, reaches its target, tops out, or a timer
fires. It goes just past that moment, so that plain tests of what it now touches decide what
happens. Times are therefore exact, whatever the length of the step.
"""

from math import copysign, inf, sqrt

from botbench.core.compiling import kernel, step
from botbench.core.rules import BODY_HEIGHT, RUN_SPEED, STEP_HEIGHT
from botbench.sim.arena import (
    BUMPED,
    FALL,
    FELL,
    HORIZON,
    LANDED,
    LIFT,
    Arena,
    Record,
    Table,
    emit,
    thing_in,
    things_near,
)
from botbench.sim.contacts import hurt, touch_things
from botbench.sim.geometry import common, is_within, offset_from, span_from_above, span_in_height
from botbench.sim.lifts import work_lifts

SAFE_LANDING_SPEED = 1200.0
WATER_CUSHION = 100.0
OVERRUN = 1e-7
"""How long a body goes on past the moment at which something happens."""
ROUNDING = 1e-3
"""Lengths and speeds below this are rounding."""
CURVE_SECONDS = 1 / 32
"""A curved path, along a wall or under sideways gravity, is made of glides this long."""


@kernel
def advance(arena: Arena, bodies: Table, contacts: Table, now: float, end: float) -> int:
    """Move the one body in `bodies`, and return how many events it left in the arena."""
    body, settings = bodies[0], arena.settings[0]
    settings.event_count = 0
    while body.alive:
        near = things_near(arena, body.x, body.y)
        _settle(arena, body, contacts, near, now)
        if now >= end or not body.alive:
            break
        pull = _pull(settings, body)
        seconds = min(_longest_glide(settings, body, pull), body.wake_at - now)
        seconds = _next_meeting(arena, body, near, pull, min(seconds, end - now))
        later = min(now + max(seconds, 0.0) + OVERRUN, end)
        _glide(settings, body, pull, later - now)
        now = later
    return settings.event_count


@step
def _settle(arena: Arena, body: Record, contacts: Table, near: range, now: float) -> None:
    body.wake_at = inf
    arrive(body)
    work_lifts(arena, body, near, now)
    find_footing(arena, body, near, now)
    touch_things(arena, body, contacts, near, now)
    aim(body)
    push_off(body, now)
    slide(arena, body, near, now)


@step
def _pull(settings: Record, body: Record) -> float:
    """The vertical acceleration, which ends at terminal velocity."""
    gravity = settings.gravity_z
    at_limit = body.vz * gravity > 0 and abs(body.vz) >= settings.terminal_velocity
    held = body.grounded or (body.at_ceiling and gravity > 0)
    return 0.0 if held or at_limit else gravity


@step
def _longest_glide(settings: Record, body: Record, pull: float) -> float:
    seconds = min(seconds_to_arrive(body), HORIZON / (abs(body.vx) + abs(body.vy) + 1.0))
    if body.sliding or (not body.grounded and (settings.gravity_x or settings.gravity_y)):
        seconds = min(seconds, CURVE_SECONDS)
    if pull != 0:
        next_speed = 0.0 if body.vz * pull < 0 else copysign(settings.terminal_velocity, pull)
        seconds = min(seconds, (next_speed - body.vz) / pull)
    return seconds


@step
def _next_meeting(arena: Arena, body: Record, near: range, pull: float, limit: float) -> float:
    """When the body next meets or leaves a thing, or `limit` if that is sooner."""
    for slot in near:
        thing = thing_in(arena, slot)
        span = span_in_height(thing, body, pull)
        if span[0] > limit or span[1] < -OVERRUN:
            continue
        meets, leaves = common(span, span_from_above(thing, body))
        if meets >= leaves:
            continue
        if meets > -OVERRUN / 2:
            limit = min(limit, meets)
        elif leaves > -OVERRUN / 2 and not is_in_the_way(thing, body):
            limit = min(limit, leaves)
    return limit


@step
def _glide(settings: Record, body: Record, pull: float, seconds: float) -> None:
    body.x += body.vx * seconds
    body.y += body.vy * seconds
    body.z += (body.vz + pull * seconds / 2) * seconds
    body.vz += pull * seconds
    body.distance += sqrt(body.vx * body.vx + body.vy * body.vy) * seconds
    if not body.grounded:
        limit = settings.terminal_velocity
        body.run_x = _pulled(body.run_x, settings.gravity_x * seconds, limit)
        body.run_y = _pulled(body.run_y, settings.gravity_y * seconds, limit)


@step
def _pulled(speed: float, change: float, limit: float) -> float:
    return min(max(speed + change, min(speed, -limit)), max(speed, limit))


@step
def arrive(body: Record) -> None:
    """Tick off the points of the move that the body has reached."""
    while body.grounded and body.legs > 0 and _distance_to_go(body) < ROUNDING:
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
        thing.kind <= LIFT
        and thing.z1 > body.z + climb
        and thing.z0 < body.z + BODY_HEIGHT - ROUNDING
    )


@step
def _distance_to_go(body: Record) -> float:
    dx, dy = body.first_x - body.x, body.first_y - body.y
    return sqrt(dx * dx + dy * dy)


@step
def _floor_and_ceiling(arena: Arena, body: Record, near: range) -> tuple[float, float]:
    floor, ceiling = -inf, inf
    overshoot = ROUNDING + abs(body.vz) * 2 * OVERRUN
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
