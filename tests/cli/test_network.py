import json
import signal
import socket
import subprocess
import sys

import pytest

from botbench.formats.levels import save_level
from botbench.ut2004.client import link
from tests.ut2004.harness import LONG, Raw, serving
from tests.ut2004.levels import sample_level


@pytest.fixture
def start(tmp_path):
    """Start a command in the background, and end it if the test has not."""
    processes = []

    def run(*arguments):
        command = [sys.executable, "-m", "botbench", *map(str, arguments), "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


def result(process):
    output, errors = process.communicate(timeout=LONG)
    assert (process.returncode, errors) == (0, "")
    return json.loads(output)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_serve_and_connect_play_and_ctrl_c_saves_the_results(cli, start, tmp_path):
    save_level(sample_level("water", DamagePerSec=1), tmp_path / "level.json")
    server = start("serve", "level.json", "--port=0", "--speed=1000", "--patience=300", "--out=out")
    port = json.loads(server.stdout.readline())["port"]
    done = cli("connect", "--bot", "direct", "--port", port, "--seconds", 20)
    assert "direct" in done.stdout and "captures" in done.stdout
    server.send_signal(signal.SIGINT)
    assert result(server)["captures"] == 1
    assert (tmp_path / "out/direct.csv").read_text().startswith("Time,Health,Deaths,Distance")
    assert (tmp_path / "out/direct.png").exists()


@pytest.mark.long
def test_observe_ends_when_its_time_is_up(start):
    with serving(sample_level("lava"), speed=10) as server, Raw(server.port) as bot:
        bot.send("INIT {Name still}")
        ports = "--control-port", server.control_port, "--observer-port", server.observer_port
        score = result(start("observe", *ports, "--seconds", 30))
    assert (score["bot"], score["islands"], score["captures"]) == ("still", 1, None)


def test_a_missing_level_or_bot_is_bad_input(cli):
    assert "nowhere.json" in cli("serve", "nowhere.json", "--port", 0, status=2).stderr
    assert "did you mean planner" in cli("connect", "--bot", "planer", "--port", 0, status=2).stderr


def test_a_port_with_no_server_is_a_failure(monkeypatch):
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0)
    with socket.socket() as ours, pytest.raises(link.Failure, match="cannot reach a server"):
        ours.bind(("127.0.0.1", 0))
        link.Link(*ours.getsockname(), "bot")
