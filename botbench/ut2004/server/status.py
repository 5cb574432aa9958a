"""Lines about the game as a whole: the handshake, the players, the scores and the flags."""

from collections.abc import Callable, Iterable
from functools import partial
from math import tau
from typing import TYPE_CHECKING

from botbench.sim.player import Player
from botbench.sim.protocol import SeenFlag
from botbench.ut2004.codec import encode
from botbench.ut2004.heights import BODY_CENTRE, raised
from botbench.ut2004.vocabulary import NO_TEAM

if TYPE_CHECKING:
    from botbench.ut2004.server.game import Game

FULL_TURN = 65536
MOMENT = 1e-3
STILL = (0.0, 0.0, 0.0)


def block(name: str, lines: str = "") -> str:
    return encode(f"S{name}") + lines + encode(f"E{name}")


def handshake(game: "Game") -> str:
    atlas = game.atlas
    lifts = movers(game, range(len(atlas.level.lifts)), partial(_mover_base, game))
    parts = [info(game), block("MUT"), atlas.class_lines, atlas.nav_lines, block("MOV", lifts)]
    return block("HS", "".join([*parts, atlas.item_lines, block("PLR", players(game))]))


def info(game: "Game") -> str:
    atlas = game.atlas
    pauses = {"GamePaused": game.paused, "BotsPaused": game.paused}
    common = {"WeaponStay": False, **pauses, "Level": atlas.name, "TimeLimit": 0}
    if not atlas.level.flags:
        return encode("NFO", Gametype="BotDeathMatch", **common, FragLimit=0)
    teams = {"GoalTeamScore": 0, "MaxTeams": 2, "MaxTeamSize": 32}
    bases = {"RedBaseLocation": atlas.base(0), "BlueBaseLocation": atlas.base(1)}
    return encode("NFO", Gametype="BotCTFGame", **common, **teams, **bases)


def rotation(player: Player) -> tuple[int, int, int]:
    return 0, round(player.facing / tau * FULL_TURN) % FULL_TURN, 0


def team_number(player: Player) -> int:
    return player.team if player.world.flags else NO_TEAM


def whereabouts(player: Player) -> dict[str, object]:
    vx, vy, vz = player.velocity
    # Clients tell standing from flying by the vertical speed, so a jump's apex must not print as 0.
    vz = 0.0 if player.on_ground else vz if abs(vz) >= 0.01 else -0.01
    return {
        "Location": raised(player.position, BODY_CENTRE),
        "Rotation": rotation(player),
        "Velocity": (vx, vy, vz),
        "Name": player.name,
        "Team": team_number(player),
        "Weapon": "None",
    }


def players(game: "Game", located: bool = False) -> str:
    return "".join(
        encode("PLR", Id=seat.id, Spectator=False, **whereabouts(seat.player))
        if located
        else encode("PLR", Id=seat.id, Name=seat.player.name, Team=team_number(seat.player))
        for seat in game.seats.values()
    )


def scores(game: "Game") -> str:
    lines = [
        encode("PLS", Id=seat.id, Score=seat.player.captures, Deaths=seat.player.deaths)
        for seat in game.seats.values()
    ]
    if game.world.flags:
        totals = enumerate(game.world.team_scores)
        lines += (encode("TES", Id=team, Team=team, Score=score) for team, score in totals)
    return "".join(lines)


def flag(game: "Game", team: int, seen: SeenFlag) -> str:
    holder = game.world.flags[team].holder if seen.position else None
    return encode(
        "FLG",
        Id=game.atlas.id(("xRedFlag", "xBlueFlag")[team], 0),
        Team=team,
        State=seen.state.title(),
        Visible=seen.position is not None,
        Location=seen.position and raised(seen.position, BODY_CENTRE),
        Holder=holder and game.seats[holder].id,
    )


def movers(game: "Game", numbers: Iterable[int], more: Callable[[int], dict[str, object]]) -> str:
    """`more` gives further attributes of each."""
    spots = game.world.lift_spots()
    velocities = (game.world.lift_spots(MOMENT) - spots) / MOMENT
    return "".join(
        encode(
            "MOV",
            Id=game.atlas.id("Mover", number),
            Location=tuple(spots[number].tolist()),
            DamageTrig=False,
            Type="Engine.Mover",
            IsMoving=bool(velocities[number].any()),
            Velocity=tuple(velocities[number].tolist()),
            MoveTime=game.atlas.level.lifts[number].move_seconds,
            OpenTime=game.atlas.level.lifts[number].wait_seconds,
            State="StandOpenTimed",
            **more(number),
        )
        for number in numbers
    )


def _mover_base(game: "Game", number: int) -> dict[str, object]:
    level = game.atlas.level
    rest = raised(level.nav.points[level.lifts[number].nodes[0]], 0.0)
    marker = game.atlas.lift_centres[number]
    return {"BaseRot": (0, 0, 0), "DelayTime": 0.0, "BasePos": rest, "NavPointMarker": marker}
