"""Lines about one bot: its body, what it sees and what happens to it."""

from collections.abc import Iterator
from math import cos, sin
from typing import TYPE_CHECKING

import numpy as np

from botbench.core import rules
from botbench.sim.player import Player
from botbench.sim.protocol import Event
from botbench.sim.sight import LazyView
from botbench.ut2004.codec import encode
from botbench.ut2004.heights import BODY_CENTRE, NAV_HEIGHT, raised
from botbench.ut2004.server import status
from botbench.ut2004.vocabulary import DAMAGE_TYPES

if TYPE_CHECKING:
    from botbench.ut2004.server.game import Game, Seat

UP = (0.0, 0.0, 1.0)
BODY = {
    "HealthStart": rules.FULL_HEALTH, "HealthFull": rules.FULL_HEALTH,
    "HealthMax": rules.SUPER_HEALTH, "AdrenalineStart": 0.0, "AdrenalineMax": 100.0,
    "ShieldStrengthStart": 0, "ShieldStrengthMax": 150, "MaxMultiJump": 1, "DamageScaling": 1.0,
    "GroundSpeed": rules.RUN_SPEED, "WaterSpeed": 220.0, "AirSpeed": rules.RUN_SPEED,
    "LadderSpeed": 200.0, "AccelRate": 2048.0, "JumpZ": rules.JUMP_SPEED, "MultiJumpBoost": 25.0,
    "MaxFallSpeed": 1200.0, "DodgeSpeedFactor": 1.5, "DodgeSpeedZ": 210.0, "AirControl": 0.0,
}  # fmt: skip
_UNARMED = {
    "Vehicle": False, "Shooting": False, "Armor": 0, "SmallArmor": 0, "Adrenaline": 0,
    "Crouched": False, "Walking": False, "Combo": "None", "UDamageTime": 0.0, "PrimaryAmmo": 0,
    "SecondaryAmmo": 0, "AltFiring": False,
}  # fmt: skip
_BY_THE_WORLD = {
    "Flaming": False, "CausedByWorld": True, "DirectDamage": False, "BulletHit": False,
    "VehicleHit": False,
}  # fmt: skip


def batch(game: "Game", lines: str) -> str:
    return encode("BEG", Time=game.time) + lines + encode("END", Time=game.time)


def myself(game: "Game", seat: "Seat") -> str:
    player = seat.player
    floor = player.position
    if not player.on_ground:
        hit = game.atlas.rays.cast(raised(floor, 1.0), (*floor[:2], game.atlas.level.room[2] - 1))
        floor = hit.location if hit else floor
    body = {"Health": player.health, "FloorLocation": floor, "FloorNormal": UP}
    place = status.whereabouts(player)
    return encode("SLF", Id=f"SELF_{seat.id}", BotId=seat.id, **place, **body, **_UNARMED)


def location_update(player: Player) -> str:
    place = status.whereabouts(player)
    return encode("UPD", Loc=place["Location"], Rot=place["Rotation"], Vel=place["Velocity"])


def sights(game: "Game", seat: "Seat") -> Iterator[str]:
    atlas, view = game.atlas, LazyView(seat.player)
    if len(game.seats) > 1:
        seen = {bot.name for bot in view.bots}
        yield from (
            other.sighting(game.tick) for other in game.seats.values() if other.name in seen
        )
    for item, present in view.items.items():
        if present:
            yield encode("INV", **atlas.pickup(item), Visible=True)
    lifts = view.lifts if atlas.level.lifts else {}
    if lifts:
        yield status.movers(game, lifts, lambda _: {"Visible": True})
    for item, present in view.items.items():
        yield encode("NAV", Id=atlas.item_spots[item], Visible=True, ItemSpawned=present)
    for lift in lifts:
        location = raised(game.world.lift_spots()[lift], NAV_HEIGHT)
        yield encode("NAV", Id=atlas.lift_centres[lift], Location=location, Visible=True)


def flags(game: "Game", seat: "Seat") -> Iterator[str]:
    if game.world.flags:
        yield from (status.flag(game, *seen) for seen in LazyView(seat.player).flags.items())


def event(game: "Game", seat: "Seat", what: Event) -> str:
    """Nothing for the flags' events: clients read those from the flags' state."""
    player, cause = seat.player, {"DamageType": DAMAGE_TYPES.get(what.cause)}
    centre = raised(player.position, BODY_CENTRE)
    match what.kind:
        case "spawned":
            return encode("SPW")
        case "damaged":
            return encode("DAM", Damage=what.amount, **cause, **_BY_THE_WORLD)
        case "died":
            return encode("DIE", Killer="None", **cause, DeathString="died", **_BY_THE_WORLD)
        case "picked_up" if what.item is not None:
            return encode("IPK", **game.atlas.pickup(what.item), InventoryId="None")
        case "fell":
            return encode("FAL", Fell=True, Location=centre)
        case "landed":
            return encode("LAND", HitNormal=UP)
        case "bumped":
            normal = (-cos(player.facing), -sin(player.facing), 0.0)
            return encode("WAL", Id=game.atlas.id("LevelInfo", 0), Normal=normal, Location=centre)
    return ""


def volume_around(player: Player) -> int | None:
    """The game goes by the body's centre, so wading in the shallows changes nothing."""
    if (index := player.volume) is None:
        return None
    boxes, centre = player.world.level.volumes[index].boxes, raised(player.position, BODY_CENTRE)
    return index if np.all((boxes[:, :3] <= centre) & (boxes[:, 3:] >= centre), 1).any() else None


def volume_change(game: "Game", index: int | None) -> str:
    level = game.atlas.level
    physics, liquid = level.physics, None if index is None else level.volumes[index]
    damage = liquid.damage if liquid else physics.drain
    return encode(
        "VCH",
        Id=game.atlas.id("PhysicsVolume" if liquid is None else "WaterVolume", index or 0),
        ZoneVelocity=status.STILL,
        # Finding out the gravity is what a lava level tests.
        ZoneGravity=None if level.kind == "lava" else physics.gravity,
        GroundFriction=physics.ground_friction,
        FluidFriction=0.3,
        TerminalVelocity=physics.terminal_velocity,
        WaterVolume=liquid is not None,
        PainCausing=damage > 0,
        Destructive=False,
        DamagePerSec=float(damage),
        DamageType=DAMAGE_TYPES[liquid.liquid if liquid else "drain"],
        NoInventory=False,
        MoveProjectiles=False,
        NeutralZone=False,
    )
