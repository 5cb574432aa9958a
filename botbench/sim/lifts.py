"""Lifts: solid columns whose height follows a timetable from the moment that they are called."""

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import kernel, step
from botbench.core.rules import STEP_HEIGHT
from botbench.sim.arena import LIFT, Arena, Record, thing_in
from botbench.sim.geometry import is_within

CALLING_DISTANCE = 128.0
NO_JOLT = STEP_HEIGHT / 2
"""A lift moves at most this far between two looks at a body, which then just steps onto it."""


@step
def lift_height(arena: Arena, index: int, now: float) -> float:
    """A trip goes up and down again, and waits at every floor."""
    lift = arena.lifts[index]
    if _is_idle(lift, now):
        return arena.lift_stops[lift.first_stop]
    leg, seconds = divmod(max(now - lift.started, 0.0), lift.move_seconds + lift.wait_seconds)
    top = lift.first_stop + lift.legs
    origin = arena.lift_stops[top - abs(lift.legs - int(leg))]
    target = arena.lift_stops[top - abs(lift.legs - int(leg) - 1)]
    return origin + (target - origin) * min(seconds / lift.move_seconds, 1.0)


@kernel
def lift_heights(arena: Arena, now: float, heights: NDArray[np.float64]) -> None:
    for index in range(len(heights)):
        heights[index] = lift_height(arena, index, now)


@step
def work_lifts(arena: Arena, body: Record, near: range, now: float) -> None:
    for slot in near:
        platform = thing_in(arena, slot)
        if platform.kind != LIFT:
            continue
        lift = arena.lifts[platform.index]
        platform.z1 = lift_height(arena, platform.index, now)
        if _is_idle(lift, now) and _is_calling(platform, body):
            lift.started = now
        if not _is_idle(lift, now):
            rise = arena.lift_stops[lift.first_stop + lift.legs] - arena.lift_stops[lift.first_stop]
            pause = max(NO_JOLT * lift.move_seconds / abs(rise), 1e-4)
            body.wake_at = min(body.wake_at, now + pause)


@step
def _is_idle(lift: Record, now: float) -> bool:
    return now - lift.started >= 2 * lift.legs * (lift.move_seconds + lift.wait_seconds)


@step
def _is_calling(platform: Record, body: Record) -> bool:
    """A body calls by halting on the platform, or beside the shaft upstairs."""
    if body.legs > 0 or not body.grounded:
        return False
    if body.z > platform.z1 + STEP_HEIGHT:
        return is_within(CALLING_DISTANCE, platform, body)
    return body.z == platform.z1 and is_within(platform.reach, platform, body)
