"""What touching things does to a body: pain, pickups, flags and the count of islands."""

from botbench.core import rules
from botbench.core.compiling import step
from botbench.core.rules import PAIN_SECONDS, RESPAWN_SECONDS
from botbench.sim.arena import (
    DAMAGED,
    DIED,
    DRAIN,
    ISLAND,
    ITEM,
    LIFT,
    LIQUID,
    PICKED_UP,
    TOUCHED_FLAG,
    Arena,
    Record,
    Table,
    emit,
    thing_in,
)
from botbench.sim.geometry import is_within, touches

pain_hits = step(rules.pain_hits)


@step
def touch_things(arena: Arena, body: Record, contacts: Table, near: range, now: float) -> None:
    body.moment += 1
    body.volume = -1
    _drain(arena, body, now)
    for slot in near:
        thing = thing_in(arena, slot)
        if thing.kind == ISLAND:
            _visit(body, thing, contacts[thing.contact])
        elif thing.kind > LIFT and body.alive and touches(thing, body):
            if thing.kind == LIQUID:
                _wade(arena, body, thing, contacts[thing.contact], now)
            elif thing.kind == ITEM:
                _reach_for(arena, body, thing, contacts[thing.contact], now)
            else:
                emit(arena, now, TOUCHED_FLAG, thing.index, 0)


@step
def hurt(arena: Arena, body: Record, now: float, cause: int, damage: int) -> None:
    if damage <= 0 or not body.alive:
        return
    body.health = max(body.health - damage, 0)
    emit(arena, now, DAMAGED, cause, damage)
    if body.health == 0:
        body.alive = False
        # A death must be heard of, even if the list of events is full.
        settings = arena.settings[0]
        settings.event_count = min(settings.event_count, len(arena.events) - 1)
        emit(arena, now, DIED, cause, 0)


@step
def _drain(arena: Arena, body: Record, now: float) -> None:
    """The level's drain is a pain volume that a body enters at birth."""
    damage = arena.settings[0].drain
    if damage > 0:
        due = pain_hits(now - body.born)
        hurt(arena, body, now, DRAIN, damage * (due - body.drain_hits))
        body.drain_hits = due
        body.wake_at = min(body.wake_at, body.born + due * PAIN_SECONDS)


@step
def _wade(arena: Arena, body: Record, liquid: Record, contact: Record, now: float) -> None:
    if contact.moment < body.moment - 1:
        contact.since, contact.count = now, 0
    due = pain_hits(now - contact.since)
    hurt(arena, body, now, liquid.index, liquid.amount * (due - contact.count))
    contact.moment, contact.count = body.moment, due
    body.volume = liquid.index
    body.wake_at = min(body.wake_at, contact.since + due * PAIN_SECONDS)


@step
def _reach_for(arena: Arena, body: Record, item: Record, contact: Record, now: float) -> None:
    """A body tries once when it comes within reach, and once more when the item returns."""
    if contact.moment < body.moment - 1:
        contact.count = 0
    contact.moment = body.moment
    if now < item.back_at:
        contact.count = 0
        body.wake_at = min(body.wake_at, item.back_at)
    elif contact.count == 0:
        contact.count = 1
        if item.cap != rules.FULL_HEALTH or body.health < item.cap:
            gain = max(min(item.amount, item.cap - body.health), 0)
            body.health += gain
            item.back_at = now + RESPAWN_SECONDS
            emit(arena, now, PICKED_UP, item.index, gain)


@step
def _visit(body: Record, island: Record, contact: Record) -> None:
    standing = body.grounded and body.z == island.z1 and is_within(island.reach, island, body)
    if standing and contact.count == 0:
        contact.count = 1
        body.islands += 1
