"""The lines that the server sends: about the game as a whole, and about one bot."""

from collections.abc import Callable, Iterable, Iterator
from math import atan2, cos, hypot, sin, tau
from typing import NamedTuple

import numpy as np

from botbench.core import rules
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.sim.protocol import Event, Point, SeenFlag
from botbench.sim.world import LazyView, Player
from botbench.ut2004.actors import BODY_CENTRE, NAV_HEIGHT, raised
from botbench.ut2004.protocol import DAMAGE_TYPES, NO_TEAM, STILL, block, encode
from botbench.ut2004.server.game import Game, RemoteBot
from botbench.ut2004.server.served_level import Hit

FULL_TURN = 65536
MOMENT = 1e-3
UP = (0.0, 0.0, 1.0)
BODY = {
    "HealthStart": rules.FULL_HEALTH, "HealthFull": rules.FULL_HEALTH,
    "HealthMax": rules.SUPER_HEALTH, "AdrenalineStart": 0.0, "AdrenalineMax": 100.0,
    "ShieldStrengthStart": 0, "ShieldStrengthMax": 150, "MaxMultiJump": 1, "DamageScaling": 1.0,
    "GroundSpeed": rules.RUN_SPEED, "WaterSpeed": 220.0, "AirSpeed": rules.RUN_SPEED,
    "LadderSpeed": 200.0, "AccelRate": rules.ACCELERATION, "JumpZ": rules.JUMP_SPEED,
    "MultiJumpBoost": 25.0, "AirControl": rules.AIR_CONTROL,
    "MaxFallSpeed": 1200.0, "DodgeSpeedFactor": 1.5, "DodgeSpeedZ": 210.0,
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


class Ray(NamedTuple):
    """A line that is traced for every batch. Its direction turns with the bot, whose front is x."""

    direction: Point
    length: float
    is_fast: bool = False
    follows_floor: bool = False
    meets_actors: bool = False


def handshake(game: Game) -> str:
    served = game.served
    lifts = movers(game, range(len(served.level.lifts)), served.mover_base)
    parts = [info(game), block("MUT"), served.class_lines, served.nav_lines, block("MOV", [lifts])]
    return block("HS", [*parts, served.item_lines, block("PLR", [players(game)])])


def info(game: Game) -> str:
    served = game.served
    pauses = {"GamePaused": game.paused, "BotsPaused": game.paused}
    common = {"WeaponStay": False, **pauses, "Level": served.name, "TimeLimit": 0}
    if not served.level.flags:
        return encode("NFO", Gametype="BotDeathMatch", **common, FragLimit=0)
    teams = {"GoalTeamScore": 0, "MaxTeams": 2, "MaxTeamSize": 32}
    bases = {"RedBaseLocation": served.base(0), "BlueBaseLocation": served.base(1)}
    return encode("NFO", Gametype="BotCTFGame", **common, **teams, **bases)


def team_number(player: Player) -> int:
    return player.team if player.world.flags else NO_TEAM


def whereabouts(player: Player) -> dict[str, object]:
    vx, vy, vz = player.velocity
    # Clients tell standing from flying by the vertical speed, so a jump's apex must not print as 0.
    vz = 0.0 if player.on_ground else vz if abs(vz) >= 0.01 else -0.01
    return {
        "Location": raised(player.position, BODY_CENTRE),
        "Rotation": (0, round(player.facing / tau * FULL_TURN) % FULL_TURN, 0),
        "Velocity": (vx, vy, vz),
        "Name": player.name,
        "Team": team_number(player),
        "Weapon": "None",
    }


def players(game: Game, located: bool = False) -> str:
    return "".join(
        encode("PLR", Id=bot.id, Spectator=False, **whereabouts(bot.player))
        if located
        else encode("PLR", Id=bot.id, Name=bot.player.name, Team=team_number(bot.player))
        for bot in game.bots.values()
    )


def scores(game: Game) -> str:
    lines = [
        encode("PLS", Id=bot.id, Score=bot.player.captures, Deaths=bot.player.deaths)
        for bot in game.bots.values()
    ]
    if game.world.flags:
        totals = enumerate(game.world.team_scores)
        lines += (encode("TES", Id=team, Team=team, Score=score) for team, score in totals)
    return "".join(lines)


def flag(game: Game, team: int, seen: SeenFlag) -> str:
    holder = game.world.flags[team].holder if seen.position else None
    return encode(
        "FLG",
        Id=game.served.id(("xRedFlag", "xBlueFlag")[team], 0),
        Team=team,
        State=seen.state.title(),
        Visible=seen.position is not None,
        Location=seen.position and raised(seen.position, BODY_CENTRE),
        Holder=holder and game.bots[holder].id,
    )


def movers(game: Game, numbers: Iterable[int], more: Callable[[int], dict[str, object]]) -> str:
    """`more` gives further attributes of each."""
    spots = game.world.lift_spots()
    velocities = (game.world.lift_spots(MOMENT) - spots) / MOMENT
    return "".join(
        encode(
            "MOV",
            Id=game.served.id("Mover", number),
            Location=tuple(spots[number].tolist()),
            DamageTrig=False,
            Type="Engine.Mover",
            IsMoving=bool(velocities[number].any()),
            Velocity=tuple(velocities[number].tolist()),
            MoveTime=game.served.level.lifts[number].move_seconds,
            OpenTime=game.served.level.lifts[number].wait_seconds,
            State="StandOpenTimed",
            **more(number),
        )
        for number in numbers
    )


def batch(game: Game, lines: str) -> str:
    return encode("BEG", Time=game.time) + lines + encode("END", Time=game.time)


def myself(game: Game, bot: RemoteBot) -> str:
    player = bot.player
    floor = player.position
    if not player.on_ground:
        hit = game.served.rays.cast(raised(floor, 1.0), (*floor[:2], game.served.level.room[2] - 1))
        floor = hit.location if hit else floor
    body = {"Health": player.health, "FloorLocation": floor, "FloorNormal": UP}
    place = whereabouts(player)
    return encode("SLF", Id=f"SELF_{bot.id}", BotId=bot.id, **place, **body, **_UNARMED)


def ray_result(game: Game, bot: RemoteBot, name: str, ray: Ray) -> str:
    x, y, z = ray.direction
    yaw, pitch = bot.player.facing + atan2(y, x), atan2(z, hypot(x, y))
    run, rise = ray.length * cos(pitch), ray.length * sin(pitch)
    x, y, z = start = raised(bot.player.position, BODY_CENTRE)
    is_level = ray.follows_floor and bot.player.on_ground  # Every floor is flat.
    end = x + run * cos(yaw), y + run * sin(yaw), z if is_level else z + rise
    hit = game.served.rays.cast(start, end)
    return encode(
        "ATR",
        Id=name,
        From=start,
        To=end,
        FastTrace=ray.is_fast,
        FloorCorrection=ray.follows_floor,
        Result=hit is not None,
        TraceActors=ray.meets_actors,
        **hit_attributes(game, None if ray.is_fast else hit),
    )


def hit_attributes(game: Game, hit: Hit | None) -> dict[str, object]:
    location, normal = hit or (STILL, STILL)
    solid = game.served.id("LevelInfo", 0) if hit else "None"
    return {"HitId": solid, "HitLocation": location, "HitNormal": normal}


def location_update(player: Player) -> str:
    place = whereabouts(player)
    return encode("UPD", Loc=place["Location"], Rot=place["Rotation"], Vel=place["Velocity"])


def sights(game: Game, bot: RemoteBot) -> Iterator[str]:
    served, view = game.served, LazyView(bot.player)
    if len(game.bots) > 1:
        seen = {bot.name for bot in view.bots}
        yield from (
            _sighting(game, other) for player, other in game.bots.items() if player.name in seen
        )
    for item, present in view.items.items():
        if present:
            yield encode("INV", **served.pickups[item], Visible=True)
    lifts = view.lifts if served.level.lifts else {}
    if lifts:
        yield movers(game, lifts, lambda _: {"Visible": True})
    for item, present in view.items.items():
        yield encode("NAV", Id=served.item_spots[item], Visible=True, ItemSpawned=present)
    for lift in lifts:
        location = raised(game.world.lift_spots()[lift], NAV_HEIGHT)
        yield encode("NAV", Id=served.lift_centres[lift], Location=location, Visible=True)


def _sighting(game: Game, bot: RemoteBot) -> str:
    if bot.sighting[0] != game.tick:
        looks = {"Spectator": False, "Crouched": False, "Firing": 0}
        bot.sighting = game.tick, encode("PLR", Id=bot.id, **whereabouts(bot.player), **looks)
    return bot.sighting[1]


def flags(game: Game, bot: RemoteBot) -> Iterator[str]:
    if game.world.flags:
        yield from (flag(game, *seen) for seen in LazyView(bot.player).flags.items())


def events(game: Game, bot: RemoteBot) -> Iterator[str]:
    """What has happened to it since the last call."""
    happened = bot.player.take_events()
    yield from (_event(game, bot, event) for event in happened)
    volume = _volume_around(bot.player)
    spawned = any(event.kind == "spawned" for event in happened)
    bot.runs_ahead &= not spawned
    if volume != bot.volume or spawned:
        bot.volume = volume
        yield _volume_change(game, volume)


def _event(game: Game, bot: RemoteBot, what: Event) -> str:
    """Nothing for the flags' events: clients read those from the flags' state."""
    player, cause = bot.player, {"DamageType": DAMAGE_TYPES.get(what.cause)}
    centre = raised(player.position, BODY_CENTRE)
    match what.kind:
        case "spawned":
            return encode("SPW")
        case "damaged":
            return encode("DAM", Damage=what.amount, **cause, **_BY_THE_WORLD)
        case "died":
            return encode("DIE", Killer="None", **cause, DeathString="died", **_BY_THE_WORLD)
        case "picked_up" if what.item is not None:
            return encode("IPK", **game.served.pickups[what.item], InventoryId="None")
        case "fell":
            return encode("FAL", Fell=True, Location=centre)
        case "landed":
            return encode("LAND", HitNormal=UP)
        case "bumped":
            normal = (-cos(player.facing), -sin(player.facing), 0.0)
            return encode("WAL", Id=game.served.id("LevelInfo", 0), Normal=normal, Location=centre)
    return ""


def _volume_around(player: Player) -> int | None:
    """The game goes by the body's centre, so wading in the shallows changes nothing."""
    if (index := player.volume) is None:
        return None
    boxes, centre = player.world.level.volumes[index].boxes, raised(player.position, BODY_CENTRE)
    return index if np.all((boxes[:, :3] <= centre) & (boxes[:, 3:] >= centre), 1).any() else None


def _volume_change(game: Game, index: int | None) -> str:
    level = game.served.level
    physics, liquid = level.physics, None if index is None else level.volumes[index]
    damage = liquid.damage if liquid else physics.drain
    return encode(
        "VCH",
        Id=game.served.id("PhysicsVolume" if liquid is None else "WaterVolume", index or 0),
        ZoneVelocity=STILL,
        # Finding out the gravity is what a lava level tests.
        ZoneGravity=None if LEVEL_KINDS[level.kind].score == "islands" else physics.gravity,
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
