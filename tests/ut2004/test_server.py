import re
from contextlib import ExitStack
from math import dist
from random import Random

import numpy as np
import pytest

from botbench.core.errors import Failure, InputError
from botbench.generators.catalog import make_level
from botbench.ut2004.server import connection, serve
from botbench.ut2004.server.served_level import RayCaster
from tests.ut2004.harness import Raw, named, serving
from tests.ut2004.levels import KINDS, sample_level

HANDSHAKE = (
    r"SHS NFO SMUT EMUT SITC (ITC )*EITC SNAV (NAV SNGP (INGP )*ENGP )+ENAV "
    r"SMOV (MOV )*EMOV SINV (INV )*EINV SPLR (PLR )*EPLR EHS"
)


def names(messages):
    return " ".join(message.name for message in messages)


def place(messages):
    return named(messages, "SLF")[-1].vector("Location")


@pytest.mark.parametrize("kind", KINDS)
def test_the_handshake_has_the_games_order_and_forms(kind):
    with serving(sample_level(kind)) as server, Raw(server.port) as bot:
        assert (server.host, bot.greeting.name) == ("127.0.0.1", "HELLO_BOT")
        handshake = bot.ask("READY")
        assert re.fullmatch(HANDSHAKE, names(handshake))
        assert re.fullmatch(r"CONFCH INITED SPW VCH BEG PLS (TES )*SLF .*END", names(bot.join()))
        bot.step("JUMP", batches=4)
    navs = [message.text("Id") for message in named(handshake, "NAV")]
    assert len(set(navs)) == len(navs) and all(re.fullmatch(r"[\w.-]+", nav) for nav in navs)
    assert {message.text("Id") for message in named(handshake, "INGP")} <= set(navs)
    text = "".join(bot.lines)
    assert not re.search(r"\d\.\d{3}|\de-?\d|np\.|\(", text)
    assert not re.search(r"\{(Health|Amount|Damage|Team|Flags|Score) -?\d+\.", text)
    assert ("Gravity" in text) == (kind != "lava")


def test_pogamuts_own_lines_get_the_answers_that_it_needs(data):
    ready, early_conf, init, late_conf, *moves = (
        (data / "ut2004/pogamut-client-lines.txt").read_text().splitlines()
    )
    with serving(sample_level("flood"), speed=20) as server, Raw(server.port) as bot:
        assert re.fullmatch(HANDSHAKE, names(bot.ask(ready)))
        assert not bot.ask(early_conf)
        answer = bot.ask(init)
        assert names(answer).startswith("CONFCH INITED SPW")
        assert len(named(bot.ask(late_conf), "CONFCH")) == 1
        bot.ask(*moves)
        assert any(place(bot.until("END")) != place(answer) for _ in range(3))
        assert named(bot.until("END"), "UPD")


def test_a_bot_moves_jumps_turns_and_asks_the_way():
    level = sample_level("water")
    with serving(level) as server, Raw(server.port) as bot:
        assert place(bot.join("{Location 128,192,44}")) == (128, 192, 44)
        assert place(bot.step("MOVE {FirstLocation 128,100,44}", batches=2)) == (128, 100, 44)
        flight = bot.step("JUMP", batches=3)
        assert named(flight, "SLF")[0].vector("Location")[2] == pytest.approx(99.31)
        assert named(flight, "SLF")[0].vector("FloorLocation") == (128, 100, 0)
        assert named(flight, "LAND")
        turned = bot.step("TURNTO {Location 128,300,44}", "ROTATE {Amount -16384}")
        assert named(turned, "SLF")[0].vector("Rotation") == (0, 0, 0)
        assert place(bot.step("CMOVE")) == (190.73, 100, 44)
        veered = named(bot.step("ROTATE {Amount 16384}", batches=2), "SLF")[-1].vector("Velocity")
        assert veered[1] > 430
        assert named(bot.step("STOP", batches=2), "SLF")[1].vector("Velocity") == (0, 0, 0)
        route = named(bot.ask("GETPATH {Id q} {Target CTF-Water.xBlueFlagBase0}"), "IPTH")
        assert route[-1].text("RouteId") == "CTF-Water.xBlueFlagBase0" and len(route) > 2
        answers = bot.ask(*(f"CHECKREACH {{Id a}} {{Location 400,{y},44}}" for y in (100, 900)))
        assert [answer.truth("Reachable") for answer in answers] == [True, False]


def test_manual_spawning_waits_and_a_respawn_is_no_death():
    with serving(sample_level("water")) as server, Raw(server.port) as bot:
        assert names(bot.ask("INIT {ManualSpawn True} {Paced True}")) == "CONFCH INITED"
        bot.send("RESPAWN {StartLocation 100,200,44}")
        assert place(bot.until("END")) == (100, 200, 44)
        assert names(bot.step("RESPAWN")).startswith("DIE SPW")
    assert server.scores[0].deaths == 0


@pytest.mark.parametrize(("double", "height"), [(False, 61), (True, 142)])
def test_a_jump_of_no_force_or_delay_is_the_default_jump(double, height):
    with serving(sample_level("water")) as server, Raw(server.port) as bot:
        floor = place(bot.join("{Location 128,192,44}"))[2]
        jump = f"JUMP {{DoubleJump {double}}} {{Delay 0}} {{Force 0.0}}"
        flight = named(bot.step("CONF {VisionTime 0.05}", jump, batches=30), "SLF")
    assert max(place([me])[2] for me in flight) - floor == pytest.approx(height, abs=1.5)


def test_rays_turn_with_the_bot_and_come_only_with_auto_trace():
    def rays(*lines):
        return {ray.text("Id"): ray for ray in named(bot.step(*lines), "ATR")}

    level = sample_level("water")
    with serving(level) as server, Raw(server.port) as bot:
        bot.join("{Location 128,192,44}")
        assert not rays(
            "ADDRAY {Id back} {Direction -1,0,0} {Length 900}",
            "ADDRAY {Id down} {Direction 1,0,-1} {Length 100} {FastTrace True}",
            "ADDRAY {Id level} {Direction 1,0,-1} {Length 100} {FloorCorrection True}",
        )
        seen = rays("CONF {AutoTrace True}")
        assert [ray.truth("Result") for ray in seen.values()] == [True, True, False]
        assert seen["back"].vector("HitLocation") == (level.room[0], 192, 44)
        assert seen["back"].vector("HitNormal") == (1, 0, 0)
        turned = rays("ROTATE {Amount 16384}", "REMOVERAY {Id down}")
        assert list(turned) == ["back", "level"]
        assert turned["back"].vector("To") == (128, 192 - 900, 44)
        assert list(rays("ADDRAY {Id Default}")) == ["StraightAhead", "45toLeft", "45toRight"]
        assert not rays("REMOVERAY {Id All}")
    with serving(level) as server, Raw(server.port) as bot:
        assert len(named(bot.join("{AutoTrace True}"), "ATR")) == 3


def test_lifts_are_described_so_that_pogamut_takes_them():
    """It gives up on an exit over 400 away, and on a lift link to a third floor."""
    settings = {"LevelHeight": 3, "LevelBreadth": 3, "LevelWidth": 3, "CellBreadth": 1024}
    level = make_level("maze", settings, seed=2)
    [lift] = level.lifts
    with serving(level) as server, Raw(server.port) as bot:
        lines = bot.ask("READY")
    navs = {nav.text("Id"): nav.vector("Location") for nav in named(lines, "NAV")}
    first = next(i for i, line in enumerate(lines) if line.truth("LiftCenter"))
    links = lines[first + 2 : first + 2 + len(lift.nodes)]
    assert [link.number("Flags") for link in links] == [32, 32, 1]
    centre = lines[first].vector("Location")
    assert all(dist(navs[link.text("Id")][:2], centre[:2]) < 200 for link in links)


def test_silent_sockets_make_way_and_ready_ones_do_not(monkeypatch):
    monkeypatch.setattr(connection, "MAX_CONNECTIONS", 3)
    with serving(sample_level("water")) as server, ExitStack() as stack:
        for _ in range(5):
            stack.enter_context(Raw(server.port))
        for _ in range(3):
            assert stack.enter_context(Raw(server.port)).ask("READY")
        assert stack.enter_context(Raw(server.port)).greeting.truth("ServerFull")


def misbehave(port, stack):
    stalled, cut_off, noisy, endless = (stack.enter_context(Raw(port)) for _ in range(4))
    stalled.send(*["READY"] * 300, "INIT {Name stalled}")
    cut_off.socket.sendall(b"INIT {Name cut}\r\nMOVE {FirstLoc")
    cut_off.__exit__()
    noisy.socket.sendall(Random(0).randbytes(100_000) + b"\r\n")
    endless.socket.sendall(b"INIT {Name " + b"x" * 2**20 + b"}\r\n")
    assert not endless.ask() and not named(noisy.ask(), "INITED")


def test_sixteen_bots_miss_no_batch_while_others_misbehave():
    with serving(sample_level("maze")) as server, ExitStack() as stack:
        bots = [stack.enter_context(Raw(server.port)) for _ in range(16)]
        for bot in bots:
            bot.join("{Name same}")
        misbehave(server.port, stack)
        for _ in range(12):
            for bot in bots:
                bot.send(f"PING {{Done {bot.time}}}")
            for bot in bots:
                bot.until("END")
    for bot in bots:
        times = [float(time) for time in re.findall(r"END \{Time (.*)\}", "".join(bot.lines))]
        assert np.diff(times) == pytest.approx([0.25] * 12)
    assert len({score.bot for score in server.scores if score.bot.startswith("same")}) == 16


def test_a_fast_game_stops_waiting_for_a_paced_bot_that_stalls():
    with serving(sample_level("water"), patience=0.05, seconds=20) as server:
        with Raw(server.port) as stalled:
            stalled.join()
            assert len(named(stalled.until("FIN"), "END")) == 80
        assert server.job.result()[0].seconds == 20


def test_a_client_that_never_reads_is_dropped(monkeypatch):
    monkeypatch.setattr(connection, "MAX_BACKLOG_BYTES", 0)
    with serving(sample_level("maze")) as server, Raw(server.control_port) as control:
        control.ask("READY")
        with Raw(server.port) as deaf:
            deaf.send("INIT {Name deaf}", "CONF {VisionTime 0.05}")
            assert control.until("LEFT")[-1].text("Name") == "deaf"


def test_no_command_with_any_values_hurts_the_server(caplog):
    commands = (
        "READY INIT CONF MOVE JUMP STOP RESPAWN CMOVE TURNTO ROTATE GETPATH CHECKREACH TRACE "
        "ADDRAY REMOVERAY FTRACE GETPLRS STARTPLRS KILL SELF SEE ALL GAME DISC"
    )
    keys = (
        "Id Name Team Location FirstLocation SecondLocation StartLocation From To Target Rotation "
        "Amount Delay Force DoubleJump VisionTime UpdateTime ManualSpawn AutoTrace Direction Length"
    )
    values = ["", "0", "-1", "1e9", "1e-320", "NaN", "True", "a", "0,0,0", "64,64,0", "900,900,400"]
    values += ["1e9,1e9,1e9", "-1e9,-1e9,-1e9", "1e-320,0,0", "DM-Maze.RemoteBot0"]
    random = Random(0)

    def line():
        pairs = (f"{{{key} {random.choice(values)}}}" for key in keys.split())
        return " ".join([random.choice(commands.split()), *pairs])

    with serving(sample_level("maze"), speed=50) as server, ExitStack() as stack:
        ports = server.port, server.control_port, server.observer_port
        clients = [stack.enter_context(Raw(port)) for port in ports]
        for _ in range(40):
            for client in clients:
                client.ask(*(line() for _ in range(10)))
    assert server.scores and not caplog.records


def test_a_name_forges_nothing_and_stays_in_the_folder(tmp_path):
    out = tmp_path / "deep" / "out"
    with serving(sample_level("water"), out=out) as server, Raw(server.port) as witness:
        witness.join("{Name ../../up}")
        with Raw(server.port) as forger:
            forger.join("{Name a\x0bDIE\u2028FIN\x00}")
            seen = witness.ask("GETPLRS")
    assert names(seen) == "JOIN PLR PLR" and seen[0].text("Name") == "a DIE FIN"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parent for path in files} == {out}
    assert sorted(path.suffix for path in files) == [".csv", ".csv", ".png", ".png"]


def test_a_scout_is_not_part_of_the_game():
    with serving(sample_level("water")) as server, Raw(server.port) as scout:
        scout.ask("INIT {Scout True}")
        with Raw(server.port) as bot:
            assert bot.join("{Name only}")[-1].number("Time") == 0
            assert len(named(bot.step(batches=3), "END")) == 3
    assert [score.bot for score in server.scores] == ["only"]


def test_the_control_port_reports_pauses_and_kicks():
    with serving(sample_level("water")) as server, Raw(server.control_port) as control:
        assert control.greeting.name == "HELLO_CONTROL_SERVER"
        assert names(control.ask("GETMAPS")) == "SMAP IMAP EMAP"
        control.ask("STARTPLRS")
        with Raw(server.port) as bot:
            bot_id = named(bot.join("{Team 1}"), "INITED")[0].text("BotId")
            bot.step()
            [player] = named(control.until("END"), "PLR")
            assert (player.text("Id"), player.number("Team")) == (bot_id, 1)
            control.ask("PAUSE {PauseAll True}")
            bot.send(f"PING {{Done {bot.time}}}")
            bot.until("PONG")
            beats = [control.until("ALIVE")[-1].number("Time") for _ in range(2)]
            assert beats == [0.25, 0.25]
            control.ask("PAUSE {PauseAll False}")
            assert named(bot.until("END"), "RESUMED")
            control.ask(f"KICK {{Id {bot_id}}}")
            bot.until("FIN")
        assert not named(control.ask("GETPLRS"), "PLR")


def test_traces_agree_with_marching_along_the_line():
    level, random = sample_level("maze"), np.random.default_rng(0)
    rays, hits = RayCaster(level), 0
    for start in level.nav.points[:40] + np.array([0, 0, 50]):
        end = start + random.normal(size=3) * [400, 400, 40]
        path = np.linspace(start, end, 1000)[:, None]
        solid = ((path > level.solids[:, :3]) & (path < level.solids[:, 3:])).all(2).any(1)
        solid |= ((path < level.room[:3]) | (path > level.room[3:])).any(axis=(1, 2))
        hit = rays.cast(tuple(start), tuple(end))
        assert (hit is not None) == solid.any()
        if hit:
            hits += 1
            assert hit.location == pytest.approx(path[solid.argmax(), 0], abs=2)
            assert np.dot(hit.normal, end - start) < 0
    assert 5 < hits < 35


@pytest.mark.parametrize(
    "options",
    [{"speed": 0}, {"speed": float("nan")}, {"seconds": -1}, {"port": 65535}, {"out": __file__}],
)
def test_bad_options_are_refused_before_listening(options):
    with pytest.raises(InputError):
        serve(sample_level("water"), **{"port": 0} | options)


def test_a_port_in_use_is_a_failure():
    with serving(sample_level("water")) as server, pytest.raises(Failure, match="control port"):
        serve(sample_level("water"), 0, control_port=server.port)
