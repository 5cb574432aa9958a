"""Advancing one body through time.

There are no fixed ticks. A body glides along a line, or a parabola, until the next moment at
which anything can change: it meets or leaves a thing, reaches its target, tops out, or a timer
fires. It goes a hair past that moment, so that plain tests of what it now touches decide what
happens. Times are therefore exact, whatever the length of the step.
"""

from math import copysign, inf, sqrt

from botbench.core.compiling import kernel, step
from botbench.sim.contacts import feel
from botbench.sim.geometry import common, span_from_above, span_in_height
from botbench.sim.grid import HORIZON, thing_in, things_near
from botbench.sim.lifts import work_lifts
from botbench.sim.motion import (
    HAIR,
    aim,
    arrive,
    find_footing,
    is_in_the_way,
    push_off,
    seconds_to_arrive,
    slide,
)
from botbench.sim.records import Arena, Record, Table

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
        later = min(now + max(seconds, 0.0) + HAIR, end)
        _glide(settings, body, pull, later - now)
        now = later
    return settings.event_count


@step
def _settle(arena: Arena, body: Record, contacts: Table, near: range, now: float) -> None:
    body.wake_at = inf
    arrive(body)
    work_lifts(arena, body, near, now)
    find_footing(arena, body, near, now)
    feel(arena, body, contacts, near, now)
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
        if span[0] > limit or span[1] < -HAIR:
            continue
        meets, leaves = common(span, span_from_above(thing, body))
        if meets >= leaves:
            continue
        if meets > -HAIR / 2:
            limit = min(limit, meets)
        elif leaves > -HAIR / 2 and not is_in_the_way(thing, body):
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
