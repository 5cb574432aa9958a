import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from botbench import InputError, run
from botbench.experiments.run import BotWorker
from botbench.generators.catalog import make_level
from tests.sim.levels import room

EXAMPLE = Path(__file__).parents[2] / "examples/class/sockets/bot.toml"
OPENING = """
import os, socket, subprocess, sys, time
server = socket.create_connection((sys.argv[1], int(sys.argv[2])))
def send(line): server.sendall(f"{line}\\r\\n".encode())
def batches():
    return (float(line[10:-2]) for line in server.makefile() if line.startswith("END"))
"""


def program(folder, code, more="speed = 50"):
    (folder / "my bot.py").write_text(OPENING + code)
    command = "command = \"{python} 'my bot.py' {host} {port}\""
    (folder / "bot.toml").write_text(f"format = 1\n{command}\n{more}")
    return folder / "bot.toml"


def test_a_program_is_scored_and_replayed_beside_other_bots(tmp_path):
    mine, nearest = run(make_level("maze"), [EXAMPLE, "nearest"], 30, out=tmp_path)
    assert (mine.status, nearest.status) == ("finished", "finished")
    assert mine.distance > 5000 and mine.score > 0 and len(mine.trail) == 121
    assert {"sockets.csv", "sockets.log", "replay.html"} <= {f.name for f in tmp_path.iterdir()}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who waits for a processor")
@pytest.mark.long
def test_a_busy_core_leaves_a_program_its_time_to_think(tmp_path):
    """It needs 75 ms of a processor for each batch, so it answers in the middle of a tick."""
    thinker = """
send("INIT")
for now in batches():
    done = time.process_time() + 0.075
    while time.process_time() < done: pass
    send(f"MOVE {{FirstLocation {5000 if now < 1 else 0},500,44}}")
"""
    core = min(os.sched_getaffinity(0))
    with BotWorker(program(tmp_path, thinker, ""), core=core) as worker:
        calm = worker.play(room(), 1.5)
        hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(4)]
        try:
            for hog in hogs:
                os.sched_setaffinity(hog.pid, {core})
            busy = worker.play(room(), 1.5)
        finally:
            for hog in hogs:
                hog.kill()
                hog.wait()
    assert busy.trail["x"] == pytest.approx(calm.trail["x"], abs=50) and calm.distance > 400


@pytest.mark.long
def test_a_program_cannot_choose_its_place_and_ends_with_its_episode(tmp_path):
    code = """
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid, os.getpid())
send("INIT {ManualSpawn True} {Location 3000,500,44}")
send("RESPAWN {StartLocation 3000,500,44}")
for now in batches():
    if now == 1: send("RESPAWN {StartLocation 3000,500,44}")
time.sleep(600)
"""
    with BotWorker(program(tmp_path, code)) as worker:
        outcome = worker.play(room(), 3)
        assert not any(map(psutil.pid_exists, map(int, outcome.output.split())))
    assert (outcome.status, outcome.respawns, outcome.trail["x"].max()) == ("finished", 1, 100)


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("sys.exit('no class path')", "crashed", "exited with status 1"),
        ("time.sleep(600)", "timeout", "sent no INIT"),
        ("send('INIT')\nfor now in batches(): assert now < 1", "crashed", "exited with status 1"),
        ("send('INIT {Paced True}'); time.sleep(600)", "timeout", "gave no answer"),
    ],
)
def test_a_program_that_fails_ends_only_its_own_game(tmp_path, code, status, words):
    failed, sound = run(room(), [program(tmp_path, code), "direct"], 3, patience=2)
    assert (failed.status, failed.score, sound.status) == (status, -1, "finished")
    assert words in failed.message and (status == "timeout" or failed.output)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('command = "bot {port}"', "format = 1"),
        ('format = 1\ncomand = "bot {port}"', "did you mean command"),
        ('format = 1\ncommand = "bot {prot}"', "did you mean port"),
        ('format = 1\ncommand = "bot"', "pass {port}"),
        ('format = 1\ncommand = "bot {port} > log"', "no shell"),
        ('format = 1\ncommand = "bot {port}"\nspeed = 0', "speed"),
        ("format = 1\ncommand = bot", "line 2"),
    ],
)
def test_a_wrong_file_is_told_its_fault(tmp_path, text, words):
    (tmp_path / "bot.toml").write_text(text)
    with pytest.raises(InputError, match=rf"bot\.toml: .*{words}"):
        run(room(), tmp_path / "bot.toml", debug=True)
