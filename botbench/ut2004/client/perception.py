"""From a server's messages about one bot to that bot's observations and samples."""

from typing import Any

from botbench.core import rules
from botbench.sim.observer import Odometer
from botbench.sim.protocol import Event, EventKind, Observation, SeenBot, SeenFlag, View
from botbench.ut2004.actors import BODY_CENTRE, NAV_HEIGHT, raised
from botbench.ut2004.client.handshake import TEAMS, DeclaredMap
from botbench.ut2004.protocol import DAMAGE_TYPES, STILL, Message
from botbench.ut2004.scoreboard import BotLog

_EVENTS: dict[str, EventKind] = {
    "SPW": "spawned", "DAM": "damaged", "DIE": "died", "IPK": "picked_up",
    "FAL": "fell", "LAND": "landed", "WAL": "bumped",
}  # fmt: skip
_CAUSES = {name.lower(): cause for cause, name in DAMAGE_TYPES.items()}
_FLAG_STATES: dict[str, Any] = {"held": "held", "dropped": "dropped"}


class Perception:
    """`hear` every message. Each complete batch adds a sample to the log."""

    def __init__(self, declared: DeclaredMap, islands: Any, log: BotLog) -> None:
        self._declared, self._odometer, self._track = declared, Odometer(islands), log
        self.time = 0.0
        self._batch: list[Message] = []
        self._undated: list[Event] = []
        self._events: list[Event] = []
        self._latest: Observation | None = None
        self._health, self._has_flag = rules.FULL_HEALTH, False
        self._deaths = self._captures = 0

    def hear(self, message: Message) -> bool:
        """Whether there is now a new observation."""
        if message.name in _EVENTS:
            self._note_event(_EVENTS[message.name], message)
        elif message.name == "BEG":
            self._batch = []
        elif message.name == "END":
            return self._end_batch(message.number("Time"))
        elif message.name in ("SLF", "NAV", "FLG", "PLR"):
            self._batch.append(message)
        return False

    def observe(self) -> Observation:
        """The latest batch, with the events of any that were skipped."""
        assert self._latest
        events, self._events = self._events, []
        return self._latest._replace(events=events)

    def _note_event(self, kind: EventKind, message: Message) -> None:
        amount, item = int(message.number("Damage")), None
        cause = _CAUSES.get(message.text("DamageType").lower(), "")
        self._health -= amount
        if kind == "spawned":
            self._health = rules.FULL_HEALTH
        elif kind == "died":
            self._deaths, self._has_flag = self._deaths + (cause != "respawn"), False
            if cause == "respawn":
                self._odometer.respawned()
        elif kind == "picked_up":
            if (item := self._declared.item_numbers.get(message.text("Id"))) is None:
                return
            amount = self._gain(self._declared.items[item].kind, int(message.number("Amount")))
            self._health += amount
        self._undated.append(Event(kind, 0.0, amount, item, cause))

    def _gain(self, kind: str, amount: int) -> int:
        return max(min(amount, rules.HEALS_UP_TO.get(kind, 0) - self._health), 0)

    def _end_batch(self, time: float) -> bool:
        me = next((message for message in self._batch if message.name == "SLF"), None)
        if not me or not (centre := me.vector("Location")):
            return False
        self._note_flag(me.text("BotId") or me.text("Id").removeprefix("SELF_"))
        self._events += (event._replace(time=time) for event in self._undated)
        self._undated = []
        self.time, self._health = time, int(me.number("Health"))
        position, velocity = raised(centre, -BODY_CENTRE), me.vector("Velocity") or STILL
        self._latest = Observation(
            time,
            position,
            velocity,
            self._health,
            on_ground=velocity[2] == 0,
            team=TEAMS.get(me.number("Team"), 0),
            has_flag=self._has_flag,
            view=self._view(),
        )
        counts = self._health, self._deaths, self._captures
        self._track.note(self._odometer.sample(time, position, *counts))
        return True

    def _note_flag(self, bot_id: str) -> None:
        """A bot that lets go of a flag without dying has captured it."""
        holds = any(m.name == "FLG" and m.text("Holder") == bot_id for m in self._batch)
        if holds != self._has_flag:
            self._undated.append(Event("took_flag" if holds else "captured"))
            self._captures += not holds
        self._has_flag = holds

    def _view(self) -> View:
        items, lifts, flags, bots = {}, {}, {}, []
        for message in self._batch:
            name, location = message.text("Id"), message.vector("Location")
            team = TEAMS.get(message.number("Team"), 0)
            if message.name == "NAV" and name in self._declared.item_numbers:
                items[self._declared.item_numbers[name]] = message.truth("ItemSpawned")
            elif message.name == "NAV" and name in self._declared.lift_numbers and location:
                lifts[self._declared.lift_numbers[name]] = location[2] - NAV_HEIGHT
            elif message.name == "FLG":
                state = _FLAG_STATES.get(message.text("State").lower(), "home")
                flags[int(team)] = SeenFlag(state, location and raised(location, -BODY_CENTRE))
            elif message.name == "PLR" and location:
                motion = raised(location, -BODY_CENTRE), message.vector("Velocity") or STILL
                bots.append(SeenBot(message.text("Name"), team, *motion))
        return View(items, lifts, flags, bots)
