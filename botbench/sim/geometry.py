"""When a moving cylinder overlaps a box.

From above, the places where a cylinder touches a box form the box with rounded corners: two
rectangles and four discs. Each function gives the span of time in which one shape holds the
cylinder's centre, and a span that ends before it begins is empty.
"""

from math import inf, sqrt

from botbench.core.compiling import step
from botbench.core.rules import BODY_HEIGHT
from botbench.sim.records import Record

Span = tuple[float, float]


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
        span_between(thing.x0 - wider, thing.x1 + wider, body.x, body.vx),
        span_between(thing.y0 - longer, thing.y1 + longer, body.y, body.vy),
    )


@step
def _span_in_disc(dx: float, dy: float, radius: float, body: Record) -> Span:
    speed_squared = body.vx * body.vx + body.vy * body.vy
    if speed_squared == 0:
        return (-inf, inf) if dx * dx + dy * dy < radius * radius else (inf, -inf)
    sideways = dx * body.vy - dy * body.vx
    room = radius * radius * speed_squared - sideways * sideways
    if room <= 0:
        return inf, -inf
    closest = -(dx * body.vx + dy * body.vy) / speed_squared
    half = sqrt(room) / speed_squared
    return closest - half, closest + half


@step
def _joined(first: Span, second: Span) -> Span:
    if second[0] >= second[1]:
        return first
    if first[0] >= first[1]:
        return second
    return min(first[0], second[0]), max(first[1], second[1])
