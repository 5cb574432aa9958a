"""Advancing one body through time.

A body glides along a line, or a parabola, until the next moment at which anything can change: it
meets or leaves a thing, is steered anew, tops out, or a timer fires. It goes just past that moment,
so that plain tests of what it now touches decide what happens, whatever the length of a step.
"""

from math import copysign, inf, sqrt

from botbench.core.compiling import kernel, step
from botbench.core.rules import BODY_HEIGHT, STEP_HEIGHT, TICK_SECONDS
from botbench.sim.arena import (
    BUMPED,
    DAMAGED,
    DRAIN,
    FALL,
    FELL,
    HORIZON,
    LANDED,
    LIFT,
    ROUNDING,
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
from botbench.sim.steering import steer

SAFE_LANDING_SPEED = 1200.0
WATER_CUSHION = 100.0
BUMP_SECONDS = 0.1
"""Pressing on a wall again this soon is part of the same bump."""
OVERRUN = 1e-7
"""How long a body goes on past the moment at which something happens."""


@kernel
def advance(
    arena: Arena, bodies: Table, contacts: Table, now: float, end: float, rows: Table
) -> tuple[int, int]:
    """Move the one body in `bodies` to the `end`, and then on by as long again for each of `rows`.

    A row gets the body's state before its step. No step follows one in which anything happened but
    a hit of the drain. Returns the number of events left in the arena, and of rows filled.
    """
    body, settings = bodies[0], arena.settings[0]
    settings.event_count = filled = 0
    while True:
        quiet = settings.event_count
        _move(arena, body, contacts, now, end)
        if filled == len(rows) or _is_eventful(arena, quiet):
            return settings.event_count, filled
        row = rows[filled]
        row.time, row.x, row.y, row.z, row.airborne = end, body.x, body.y, body.z, 1 - body.grounded
        row.health, row.distance, row.islands = body.health, body.distance, body.islands
        now, end, filled = end, end + (end - now), filled + 1


@step
def _is_eventful(arena: Arena, first: int) -> bool:
    for index in range(first, arena.settings[0].event_count):
        if arena.events[index].kind != DAMAGED or arena.events[index].index != DRAIN:
            return True
    return False


@step
def _move(arena: Arena, body: Record, contacts: Table, now: float, end: float) -> None:
    settings = arena.settings[0]
    while body.alive:
        near = things_near(arena, body.x, body.y)
        _settle(arena, body, contacts, near, now)
        if now >= end or not body.alive:
            break
        pull = _pull(settings, body)
        seconds = min(_longest_glide(settings, body, pull), body.wake_at - now)
        seconds = _next_meeting(arena, body, near, pull, min(seconds, end - now))
        later = min(now + max(seconds, 0.0) + OVERRUN, end)
        _glide(body, pull, later - now)
        now = later


@step
def _settle(arena: Arena, body: Record, contacts: Table, near: range, now: float) -> None:
    body.wake_at = inf
    work_lifts(arena, body, near, now)
    _find_footing(arena, body, near, now)
    touch_things(arena, body, contacts, near, now)
    _push_off(body, now)
    if now >= body.steer_at:
        steer(arena.settings[0], body, now)
    _slide(arena, body, near, now)
    body.wake_at = min(body.wake_at, body.steer_at)


@step
def _pull(settings: Record, body: Record) -> float:
    """The vertical acceleration, which ends at terminal velocity."""
    gravity = settings.gravity_z
    at_limit = body.vz * gravity > 0 and abs(body.vz) >= settings.terminal_velocity
    held = body.grounded or (body.at_ceiling and gravity > 0)
    return 0.0 if held or at_limit else gravity


@step
def _longest_glide(settings: Record, body: Record, pull: float) -> float:
    seconds = HORIZON / (abs(body.glide_x) + abs(body.glide_y) + 1.0)
    if pull != 0:
        next_speed = 0.0 if body.vz * pull < 0 else copysign(settings.terminal_velocity, pull)
        seconds = min(seconds, (next_speed - body.vz) / pull)
    return seconds


@step
def _next_meeting(arena: Arena, body: Record, near: range, pull: float, limit: float) -> float:
    """When the body next meets or leaves a thing, or `limit` if that is sooner."""
    travel = (abs(body.glide_x) + abs(body.glide_y)) * limit + ROUNDING
    for slot in near:
        thing = thing_in(arena, slot)
        if not is_within(thing.reach + travel, thing, body):
            continue
        span = span_in_height(thing, body, pull)
        if span[0] > limit or span[1] < -OVERRUN:
            continue
        meets, leaves = common(span, span_from_above(thing, body))
        if meets >= leaves:
            continue
        if meets > -OVERRUN / 2:
            limit = min(limit, meets)
        elif leaves > -OVERRUN / 2 and not _is_in_the_way(thing, body):
            limit = min(limit, leaves)
    return limit


@step
def _glide(body: Record, pull: float, seconds: float) -> None:
    body.x += body.glide_x * seconds
    body.y += body.glide_y * seconds
    body.z += (body.vz + pull * seconds / 2) * seconds
    body.vx += body.ax * seconds
    body.vy += body.ay * seconds
    body.vz += pull * seconds
    body.distance += sqrt(body.glide_x * body.glide_x + body.glide_y * body.glide_y) * seconds


@step
def _find_footing(arena: Arena, body: Record, near: range, now: float) -> None:
    floor, ceiling = _floor_and_ceiling(arena, body, near)
    if body.grounded:
        if floor >= body.z - STEP_HEIGHT:
            body.z = floor
        else:
            body.grounded, body.steer_at = False, now
            emit(arena, now, FELL, 0, 0)
    elif body.z < floor or (body.z == floor and body.vz <= 0):
        _land(arena, body, floor, now)
    body.at_ceiling = not body.grounded and body.z >= ceiling - BODY_HEIGHT and body.vz >= 0
    if body.at_ceiling:
        body.z, body.vz = ceiling - BODY_HEIGHT, 0.0


@step
def _push_off(body: Record, now: float) -> None:
    if body.jump_speed > 0:
        body.vz, body.jump_speed = body.jump_speed, 0.0
        body.grounded, body.steer_at = False, now
    if now >= body.second_at:
        body.vz, body.second_at = body.second_speed, inf
        body.grounded, body.steer_at = False, now
    body.wake_at = min(body.wake_at, body.second_at)


@step
def _slide(arena: Arena, body: Record, near: range, now: float) -> None:
    """Take from the motion whatever leads into a wall. Wedged between two, the body stops."""
    if _deflect(arena, body, near):
        if _deflect(arena, body, near):
            body.vx = body.vy = body.ax = body.ay = body.glide_x = body.glide_y = 0.0
        if now >= body.bump_ends:
            emit(arena, now, BUMPED, 0, 0)
        body.bump_ends, body.steer_at = now + BUMP_SECONDS, min(body.steer_at, now + TICK_SECONDS)


@step
def _is_in_the_way(thing: Record, body: Record) -> bool:
    """Whether the thing is solid, too high to step onto and too low to pass under."""
    climb = STEP_HEIGHT if body.grounded else 0.0
    return (
        thing.kind <= LIFT
        and thing.z1 > body.z + climb
        and thing.z0 < body.z + BODY_HEIGHT - ROUNDING
    )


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
    body.z, body.vz, body.grounded, body.steer_at = floor, 0.0, True, now
    emit(arena, now, LANDED, 0, 0)
    hurt(arena, body, now, FALL, int(100 * (speed - SAFE_LANDING_SPEED) / SAFE_LANDING_SPEED))


@step
def _deflect(arena: Arena, body: Record, near: range) -> bool:
    deflected = False
    for slot in near:
        thing = thing_in(arena, slot)
        if _is_in_the_way(thing, body) and is_within(thing.reach, thing, body):
            dx, dy = offset_from(thing, body)
            if dx * body.glide_x + dy * body.glide_y < -1e-6:
                body.glide_x, body.glide_y = _across(dx, dy, body.glide_x, body.glide_y)
                body.vx, body.vy = _across(dx, dy, body.vx, body.vy)
                body.ax, body.ay = _across(dx, dy, body.ax, body.ay)
                deflected = True
    return deflected


@step
def _across(dx: float, dy: float, x: float, y: float) -> tuple[float, float]:
    """The part of (x, y) that is at right angles to (dx, dy)."""
    share = (dx * x + dy * y) / (dx * dx + dy * dy)
    return x - share * dx, y - share * dy
