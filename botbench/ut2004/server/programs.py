"""Programs that play an episode over GameBots2004, each described by a `bot.toml`.

A tick takes its share of real time, and is then held for as long as the program is waiting for
a processor and has not yet had that much of one. So a busy machine makes an episode take longer,
but leaves the program the same time to think.
"""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any, Self

import psutil
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from botbench.core.errors import Failure, InputError
from botbench.formats import commands
from botbench.formats.documents import validated
from botbench.formats.files import naming
from botbench.planning.plugins import Plugin
from botbench.sim.world import Player, World
from botbench.supervisor.processes import descendants, kill_descendants
from botbench.ut2004.protocol import LOOPBACK, Message
from botbench.ut2004.server.bot_port import BotConnection
from botbench.ut2004.server.connection import Server
from botbench.ut2004.server.game import FASTEST, SLOWEST, TICK, Game, RemoteBot
from botbench.ut2004.server.served_level import ServedLevel

FORMAT = 1
PLACEHOLDERS = ("host", "port", "seed", "here", "python")
POLL_SECONDS = 0.002
EXIT_SECONDS = 1.0


class ProgramFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    command: Annotated[
        list[Annotated[str, Field(pattern=r"^[^\x00]+$")]],
        Field(min_length=1),
        BeforeValidator(commands.split_command),
        AfterValidator(partial(commands.check_command, placeholders=PLACEHOLDERS)),
    ]
    speed: float = Field(1.0, ge=SLOWEST, le=FASTEST)


class ProgramFault(Failure):
    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def read_program(plugin: Plugin) -> ProgramFile:
    file = plugin.file
    assert file
    fields = commands.read_toml(file, FORMAT)
    with naming(file):
        program = validated(ProgramFile, fields)
        if plugin.options:
            raise InputError("a program takes no options; put them in its command")
        if "{port}" not in " ".join(program.command):
            raise InputError("command: pass {port} to the program, as in my-bot {host} {port}")
    return program


class Program:
    """A running program. In its episode it stands for a bot that does nothing until it fails."""

    connection: BotConnection | None = None
    has_spawned = False
    fault: ProgramFault | None = None
    _process: subprocess.Popen[bytes] | None = None

    def __init__(self, plugin: Plugin, bot: RemoteBot) -> None:
        assert plugin.file
        self.bot, self._here, self._file = bot, plugin.file.parent, read_program(plugin)
        self._family: list[psutil.Process] = []
        self._family_time = self._cpu_at_tick = 0.0

    def start(self, known_map: object, seed: int) -> None:
        """It has been told the map over its socket."""

    def act(self, observation: object) -> None:
        if self.fault:
            self.end()
            raise self.fault

    @property
    def tick_seconds(self) -> float:
        """A paced program says when it is done, so the game need wait no longer than that."""
        is_paced = self.connection and self.connection.is_paced
        return 0.0 if is_paced else TICK / self._file.speed

    def launch(self, port: int, seed: int, output: int | None) -> None:
        here = self._here
        values = {"host": LOOPBACK, "port": port, "seed": seed, "python": sys.executable}
        name, *words = (commands.fill(word, values | {"here": here}) for word in self._file.command)
        if not (found := commands.find_program(name, here)):
            raise ProgramFault("unavailable", commands.why_not_found(name, here))
        try:
            self._process = subprocess.Popen(
                [found, *(commands.anchored(word, here) for word in words)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            )
        except OSError as error:
            raise ProgramFault("unavailable", f"cannot start {name}: {error.strerror}") from None

    def begin_tick(self) -> None:
        if self.tick_seconds:
            if perf_counter() > self._family_time and self._process:
                with suppress(psutil.Error):
                    root = psutil.Process(self._process.pid)
                    self._family, self._family_time = [root, *descendants(root)], perf_counter() + 1
            self._cpu_at_tick = self._cpu_seconds()

    def needs_time(self) -> bool:
        if self.connection and self.connection.is_paced:
            return self.connection.is_open and self.connection.is_thinking()
        is_runnable = any(map(_is_runnable, self._family))
        return is_runnable and self._cpu_seconds() - self._cpu_at_tick < self.tick_seconds

    def check(self) -> None:
        """Note a fault if it is gone. A script that started the real bot may well have exited."""
        assert self._process
        if self.connection.is_open if self.connection else self._process.poll() is None:
            return
        status = self._exit_status()
        what = "left the game" if status is None else f"exited with status {status}"
        self.fault = ProgramFault("crashed", f"the program {what}")

    def end(self, gently: bool = False) -> None:
        if not self._process:
            return
        if gently:
            self._exit_status()
        for process in self._family:
            with suppress(psutil.Error):
                kill_descendants(process)
                process.kill()
        self._process.kill()
        self._process.wait()

    def _exit_status(self) -> int | None:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_SECONDS)
        return self._process.returncode

    def _cpu_seconds(self) -> float:
        total = 0.0
        for process in self._family:
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:2])
        return total


def _is_runnable(process: psutil.Process) -> bool:
    """Whether any of its threads wants a processor or the disk. Only Linux tells."""
    with suppress(OSError):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(OSError):
                if (thread / "stat").read_bytes().rpartition(b")")[2][1:2] in (b"R", b"D"):
                    return True
    return False


class _ProgramConnection(BotConnection):
    """The program gets the body that the episode has made for it, and chooses no team or place."""

    def __init__(self, program: Program, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._program = program

    def is_refused(self) -> bool:
        return self._program.connection is not None

    def join(self, init: Message) -> RemoteBot:
        if self.is_probe:
            return super().join(init)
        program = self._program
        program.connection = self
        program.has_spawned = program.bot.player.auto_respawn = not init.truth("ManualSpawn")
        return program.bot

    def on_respawn(self, message: Message) -> None:
        program = self._program
        if self is not program.connection:
            super().on_respawn(message)
            return
        if program.has_spawned:
            program.bot.player.spawn()
        program.has_spawned = True
        self.server.tell_events(program.bot)

    def depart(self) -> None:
        """The episode takes the body out of the world."""
        self.bot = None


class ProgramServer:
    """Serves an episode's world, on a loopback port for each program, while `run_until` runs."""

    def __init__(self, world: World, patience: float) -> None:
        self._game, self._patience = Game(ServedLevel(world.level), world), patience
        self._server, self._loop = Server(self._game), asyncio.Runner()
        self._programs: list[Program] = []
        self._listeners: list[asyncio.Server] = []

    def start(self, plugin: Plugin, player: Player, seed: int, output: int | None) -> Program:
        """Returns once the program has joined, or has failed to."""
        self._show_players()
        program = Program(plugin, self._game.bots[player])
        self._programs.append(program)
        try:
            self._loop.run(self._start(program, seed, output))
        except ProgramFault as fault:
            program.fault = fault
        return program

    def run_until(self, time: float) -> None:
        self._show_players()
        self._loop.run(self._run_until(time))
        if self._game.world.time < time:
            self._game.world.run_until(time)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for listener in self._listeners:
                listener.close()
            self._loop.run(self._server.end_game())
            self._loop.close()
        finally:
            for program in self._programs:
                program.end(gently=not program.fault)

    def _show_players(self) -> None:
        """Programs see the episode's other bots too."""
        game = self._game
        for player in game.world.players:
            if player not in game.bots:
                game.add(player, game.scoreboard.log(player.name))

    async def _start(self, program: Program, seed: int, output: int | None) -> None:
        accept = partial(_ProgramConnection.accept, program, self._server)
        self._listeners.append(await asyncio.start_server(accept, LOOPBACK, 0))
        program.launch(self._listeners[-1].sockets[0].getsockname()[1], seed, output)
        waited = 0.0
        while not (program.has_spawned or program.fault):
            if waited > self._patience:
                what = "RESPAWN" if program.connection else "INIT"
                raise ProgramFault("timeout", f"the program sent no {what} in {self._patience:g} s")
            await self._wait_for([program], max(program.tick_seconds, POLL_SECONDS))
            waited += max(program.tick_seconds, POLL_SECONDS)

    async def _run_until(self, time: float) -> None:
        while (self._game.tick + 1) * TICK < time + 1e-9:
            if playing := [program for program in self._programs if not program.fault]:
                await self._wait_for(playing, max(program.tick_seconds for program in playing))
            self._server.advance()

    async def _wait_for(self, programs: list[Program], seconds: float) -> None:
        began = perf_counter()
        for program in programs:
            program.begin_tick()
        await asyncio.sleep(began + seconds - POLL_SECONDS - perf_counter())
        for program in programs:
            while program.needs_time():
                if not program.tick_seconds and perf_counter() > began + self._patience:
                    message = f"gave no answer for {self._patience:g} s and was stopped"
                    program.fault = ProgramFault("timeout", message)
                    break
                await self._server.next_answer(POLL_SECONDS)
        if seconds:
            await asyncio.sleep(POLL_SECONDS)  # What they have sent by now is read meanwhile.
        for program in programs:
            program.check()
