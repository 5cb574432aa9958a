import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from botbench import run
from botbench.bots.planner import PlannerBot
from botbench.core.errors import Failure
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.sim.protocol import Jump, Stop
from botbench.sim.world import World
from botbench.ut2004.client import connect, link
from botbench.ut2004.observer import observe
from botbench.ut2004.server.watch_ports import ObserverConnection
from tests.ut2004.harness import LONG, Raw, serving
from tests.ut2004.levels import KINDS, sample_level


class Recorder:
    def __init__(self, first=None):
        self.first, self.seen = first, []

    def start(self, known_map, seed):
        self.known = known_map

    def act(self, observation):
        self.seen.append(observation)
        return self.first if len(self.seen) == 1 else None


def play(level, bot, seconds, **options):
    with serving(level) as server:
        return connect(bot, server.port, seconds=seconds, **options)


def by_place(known):
    """The map's contents without the numbering of its points."""
    at = [tuple(point) for point in known.points.round(1).tolist()]
    edges = {
        (at[start], at[end], travel): (wet, hazard)
        for (start, end, travel), wet, hazard in zip(
            known.edges.tolist(), known.wet_lengths, known.hazards, strict=True
        )
    }
    return edges, {
        "drain": known.drain,
        "friction": known.ground_friction,
        "wet": dict(zip(at, known.wet_points.tolist(), strict=True)),
        "items": {(item.kind, item.variant, item.position, at[item.node]) for item in known.items},
        "starts": {(at[start.node], start.team) for start in known.starts},
        "flags": {(at[flag.node], flag.team) for flag in known.flags},
        "lifts": {(lift.platform, *(at[node] for node in lift.nodes)) for lift in known.lifts},
    }


@pytest.mark.parametrize("kind", KINDS)
def test_the_measured_map_is_the_true_one(kind):
    level, bot = sample_level(kind), Recorder()
    play(level, bot, 0.25)
    (edges, parts), (true_edges, true_parts) = by_place(bot.known), by_place(known_map(level))
    assert parts == true_parts and edges.keys() == true_edges.keys()
    for edge, (wet, hazard) in edges.items():
        true_wet, true_hazard = true_edges[edge]
        assert -0.02 <= wet - true_wet <= 2
        # Between two pools, the client knows the worse one and the level knows their sum.
        assert hazard == true_hazard or (kind == "maze" and true_hazard / 2 <= hazard < true_hazard)
    assert bot.known.islands == pytest.approx(level.islands, abs=0.02)


@pytest.mark.parametrize("kind", ["maze", "water"])
def test_a_bot_sees_what_it_would_in_the_simulator(kind):
    level, bot = sample_level(kind), Recorder(Jump(double=True))
    play(level, bot, 3)
    world = World(level)
    player = world.join()
    for number, seen in enumerate(bot.seen):
        true = player.observe()
        assert seen.time == pytest.approx(true.time)
        assert seen.position + seen.velocity == pytest.approx(
            true.position + true.velocity, abs=0.1
        )
        assert seen[3:7] == true[3:7]
        assert [e._replace(time=0) for e in seen.events] == [
            e._replace(time=0) for e in true.events
        ]
        assert len(seen.view.items) == len(true.view.items) and seen.view.flags == true.view.flags
        if number == 0:
            player.command(bot.first)
        world.step()
    assert len(bot.seen) == 12


def test_planner_captures_the_flag_on_the_four_detour_level():
    level = make_level("water", {"DamagePerSec": 11})
    assert level.certificate.detours == 4
    score = play(level, "planner", 60)
    assert score.captures == 1 and score.survived > 45


@pytest.mark.parametrize("kind", ["marsh", "moat"])
def test_planner_captures_the_flag_among_islands(kind):
    level = sample_level(kind, Slack=0.1)
    [seconds] = [e.time for e in run(level, "planner", 1000).events if e.kind == "captured"][:1]
    score = play(level, "planner", seconds + 5)
    assert (score.captures, score.deaths) == (1, 0)


def test_tour_survives_the_thesis_maze():
    score = play(make_level("maze"), "tour", 150)
    assert (score.survived, score.deaths) == (150, 0) and score.distance > 60_000


def test_tour_rides_the_lifts():
    level = sample_level("maze", DamagePerSec=0, NumPools=0, NumHealthPacks=20)
    with serving(level) as server, Raw(server.control_port) as control:
        control.ask("STARTPLRS")
        connect("tour", server.port, seconds=150)
        players = [m.vector("Location") for m in control.until("LEFT") if m.name == "PLR"]
    assert {floor + 44 for floor in level.floors} <= {z for _, _, z in players}


def test_interval_crosses_the_lava():
    assert play(make_level("lava", {"GravityZ": -3000}), "interval", 40).islands > 3


def test_our_best_bots_play_as_well_as_in_the_simulator():
    assert play(make_level("maze"), "survivor", 60).deaths == 0
    score = play(sample_level("lava"), "ballistic", 30)
    assert (score.deaths, score.islands) == (0, len(sample_level("lava").islands))


def test_the_observer_agrees_with_the_server(monkeypatch, tmp_path):
    watched, attach = Event(), ObserverConnection.on_init
    monkeypatch.setattr(ObserverConnection, "on_init", lambda *it: (attach(*it), watched.set()))

    class Watched(PlannerBot):
        def act(self, observation):
            assert watched.wait(LONG)
            return super().act(observation)

    with ThreadPoolExecutor(1) as pool, serving(sample_level("water"), seconds=60) as server:
        ports = {"control_port": server.control_port, "observer_port": server.observer_port}
        watching = pool.submit(observe, **ports, out=tmp_path)
        connect(Watched, server.port, name="a {b}")
        [seen] = watching.result()
    [true] = server.scores
    assert (seen.bot, seen.captures, seen.deaths) == ("a (b)", 1, true.deaths)
    assert seen.distance == pytest.approx(true.distance, rel=0.06)
    table = np.loadtxt(tmp_path / "a_b.csv", delimiter=",", skiprows=1)
    assert len(table) > 230 and table[:, 1].min() < 50 and (tmp_path / "a_b.png").exists()


@pytest.mark.parametrize(
    ("answer", "cause"), [("left", "not a Move"), ([Stop()] * 99, "more than")]
)
def test_a_bots_fault_is_one_line(answer, cause):
    with pytest.raises(Failure, match=f"mine crashed: .*{cause}"):
        play(sample_level("water"), Recorder(answer), 1, name="mine")


def test_the_wrong_port_is_named():
    with serving(sample_level("water")) as server, pytest.raises(Failure, match="is the control"):
        connect(Recorder(), server.control_port)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"", "hung up"),
        (b"HELLO_BOT {ServerFull True}\r\n", "is full"),
        (b"HELLO_BOT\r\nPASSWORD {BlockedByIP x}\r\n", "wants a password"),
        (b"HELLO_BOT\r\nNAV {Id a} {Location x}\r\nINGP {Id b}\r\nEHS\r\n", "no nav points"),
        (None, "said nothing"),
    ],
)
def test_a_broken_server_is_a_failure(monkeypatch, reply, cause):
    monkeypatch.setattr(link, "SILENCE_SECONDS", LONG if reply is not None else 0.2)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        job = pool.submit(connect, Recorder(), listener.getsockname()[1])
        with listener.accept()[0] as peer, pytest.raises(Failure, match=cause):
            if reply is not None:
                peer.sendall(reply)
                peer.shutdown(socket.SHUT_WR)
            job.result()
