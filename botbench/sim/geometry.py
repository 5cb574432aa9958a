"""When a moving cylinder overlaps a box, and whether a line of sight is clear.

From above, the places where a cylinder touches a box form the box with rounded corners: two
rectangles and four discs. Each function gives the span of time in which one shape holds the
cylinder's centre, and a span that ends before it begins is empty.
"""

from math import ceil, cos, inf, radians, sqrt

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.core.rules import BODY_HEIGHT
from botbench.sim.arena import HORIZON, ISLAND, Arena, Record, thing_in, things_near
from botbench.sim.protocol import Point

Span = tuple[float, float]

SIGHT_RANGE = 5000.0
ALL_ROUND_RANGE = 300.0
CONE = cos(radians(85))
EYE_HEIGHT = 82.0
TARGET_HEIGHT = 44.0


@step
def offset_from(thing: Record, body: Record) -> tuple[float, float]:
    """From the nearest point of the thing to the body, seen from above."""
    return (
        body.x - min(max(body.x, thing.x0), thing.x1),
        body.y - min(max(body.y, thing.y0), thing.y1),
    )


@step
def is_within(distance: float, thing: Record, body: Record) -> bool:
    dx, dy = offset_from(thing, body)
    return dx * dx + dy * dy < distance * distance


@step
def touches(thing: Record, body: Record) -> bool:
    return thing.z0 - BODY_HEIGHT < body.z < thing.z1 and is_within(thing.reach, thing, body)


@step
def common(first: Span, second: Span) -> Span:
    return max(first[0], second[0]), min(first[1], second[1])


@step
def span_between(low: float, high: float, place: float, speed: float) -> Span:
    if speed == 0:
        return (-inf, inf) if low < place < high else (inf, -inf)
    one, other = (low - place) / speed, (high - place) / speed
    return min(one, other), max(one, other)


@step
def span_from_above(thing: Record, body: Record) -> Span:
    span = _span_in_rectangle(thing, body, thing.reach, 0.0)
    span = _joined(span, _span_in_rectangle(thing, body, 0.0, thing.reach))
    for x in (thing.x0, thing.x1):
        for y in (thing.y0, thing.y1):
            span = _joined(span, _span_in_disc(body.x - x, body.y - y, thing.reach, body))
    return span


@step
def span_in_height(thing: Record, body: Record, pull: float) -> Span:
    """For a body that does not turn from rising to falling. Standing on a thing counts."""
    low, high = thing.z0 - BODY_HEIGHT - body.z, thing.z1 - body.z
    if body.vz == 0 and pull == 0:
        return (-inf, inf) if low < 0 <= high else (inf, -inf)
    if body.vz > 0 or (body.vz == 0 and pull > 0):
        return _time_to_cover(low, body.vz, pull), _time_to_cover(high, body.vz, pull)
    return _time_to_cover(-high, -body.vz, -pull), _time_to_cover(-low, -body.vz, -pull)


@step
def _time_to_cover(distance: float, speed: float, acceleration: float) -> float:
    if distance <= 0:
        return -inf if distance < 0 else 0.0
    final_squared = speed * speed + 2 * acceleration * distance
    return 2 * distance / (speed + sqrt(final_squared)) if final_squared >= 0 else inf


@step
def _span_in_rectangle(thing: Record, body: Record, wider: float, longer: float) -> Span:
    return common(
        span_between(thing.x0 - wider, thing.x1 + wider, body.x, body.glide_x),
        span_between(thing.y0 - longer, thing.y1 + longer, body.y, body.glide_y),
    )


@step
def _span_in_disc(dx: float, dy: float, radius: float, body: Record) -> Span:
    speed_squared = body.glide_x * body.glide_x + body.glide_y * body.glide_y
    if speed_squared == 0:
        return (-inf, inf) if dx * dx + dy * dy < radius * radius else (inf, -inf)
    sideways = dx * body.glide_y - dy * body.glide_x
    room = radius * radius * speed_squared - sideways * sideways
    if room <= 0:
        return inf, -inf
    closest = -(dx * body.glide_x + dy * body.glide_y) / speed_squared
    half = sqrt(room) / speed_squared
    return closest - half, closest + half


@step
def _joined(first: Span, second: Span) -> Span:
    if second[0] >= second[1]:
        return first
    if first[0] >= first[1]:
        return second
    return min(first[0], second[0]), max(first[1], second[1])


@kernel
def look(
    arena: Arena, bodies: NDArray[np.void], spots: NDArray[np.float64], seen: NDArray[np.bool_]
) -> None:
    body = bodies[0]
    eye = (body.x, body.y, body.z + EYE_HEIGHT)
    for i in range(len(spots)):
        ray = (spots[i, 0] - eye[0], spots[i, 1] - eye[1], spots[i, 2] + TARGET_HEIGHT - eye[2])
        length = sqrt(ray[0] * ray[0] + ray[1] * ray[1])
        ahead = ray[0] * body.face_x + ray[1] * body.face_y >= CONE * length
        if length <= ALL_ROUND_RANGE or (ahead and length <= SIGHT_RANGE):
            seen[i] = _is_clear(arena, eye, ray, ceil(length / HORIZON) + 1)


@step
def _is_clear(arena: Arena, eye: Point, ray: Point, hops: int) -> bool:
    for hop in range(hops):
        share = hop / hops
        for slot in things_near(arena, eye[0] + ray[0] * share, eye[1] + ray[1] * share):
            thing = thing_in(arena, slot)
            if thing.kind <= ISLAND:
                span = common((0.0, 1.0), span_between(thing.x0, thing.x1, eye[0], ray[0]))
                span = common(span, span_between(thing.y0, thing.y1, eye[1], ray[1]))
                span = common(span, span_between(thing.z0, thing.z1, eye[2], ray[2]))
                if span[0] < span[1]:
                    return False
    return True
