"""Bots and the simulator inside their worker. `bot_worker.py` holds the other side.

The worker loads the simulator once, and plays each episode of users' bots in a fork of itself.
So an episode starts as quickly as in a warm process, and nothing that a bot does outlasts it.
"""

import faulthandler
import os
import random
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from botbench.adapters.planner import Planner
from botbench.bots.loading import imported, is_program, kinds_to_plan
from botbench.core.errors import Failure, InputError
from botbench.core.level import Level
from botbench.core.level_kinds import LEVEL_KINDS
from botbench.planning.host import fault_from
from botbench.planning.plugins import Plugin, PrivateModules
from botbench.sim.journal import NOBODY, Journal, shared_journal
from botbench.sim.protocol import Bot, InvalidCommand, as_commands
from botbench.supervisor.channel import Channel
from botbench.supervisor.processes import end_own_descendants

if TYPE_CHECKING:
    from botbench.sim.episode import Participant

JOURNAL, OUTPUT = ".journal", ".output-{}"
"""They lie in the worker's folder, which is removed even if the owner is killed."""
CAN_FORK = hasattr(os, "fork")
SHARED_LIBRARIES = ("botbench", "numpy", "scipy", "networkx")
"""Once a bot has imported one of their modules, the worker does too, and later forks have it."""
_PACKAGE = str(Path(__file__).parents[2]) + os.sep


@dataclass(frozen=True)
class Request:
    bots: tuple[Plugin, ...]
    solver: Plugin
    level: Level | None
    """None asks only whether the bots can be made."""
    seconds: float = 0.0
    interval: float = 0.0
    seed: int = 0
    patience: float = inf
    record_plans: bool = False
    is_strict: bool = False
    """Whether a bot's file that cannot be read is bad input, and not just that bot's failure."""
    exits: dict[int, float] = field(default_factory=dict)
    """When each bot leaves that has already failed in this episode; -inf if it never loaded."""
    modules: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """What the previous fork had to import, and to warm its planner up for."""

    @property
    def has_users_code(self) -> bool:
        return not all(bot.is_ours for bot in self.bots)


class Played(NamedTuple):
    plans: dict[int, list]
    modules: tuple[str, ...]
    kinds: tuple[str, ...]


class BotFault(NamedTuple):
    status: str
    message: str
    traceback: str = ""


def host_bots(channel: Channel) -> None:
    """Answers each request with messages about its episode, and then `done` with an exit code."""
    host, folder = EpisodeHost(channel.send, Path.cwd()), Path.cwd()
    sys.dont_write_bytecode = True
    if CAN_FORK:
        faulthandler.register(signal.SIGUSR1)

    def answer(request: Request) -> None:
        channel.send(("process", os.getpid()))
        try:
            with shared_journal(folder / JOURNAL) as journal:
                channel.send(("played", host.play(request, journal)))
        except InputError as error:
            channel.send(("bad_input", str(error)))

    while True:
        request, code = channel.receive(), 0
        if CAN_FORK and request.has_users_code:
            host.prepare_fork(request)
            code = _in_fork(partial(answer, request))
        else:
            answer(request)
        channel.send(("done", code))


def _in_fork(function: Callable[[], None]) -> int:
    """Call it in an empty folder, end all that it has started, and return the exit code."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if not (child := os.fork()):
            try:
                os.chdir(folder)
                function()
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        end_own_descendants()
    return code


class EpisodeHost:
    """The heavy imports are in here, since the owner needs only the messages from this module.

    Each bot's output goes to its file in `folder`. With no folder it is left alone, for a debugger.
    """

    def __init__(self, send: Callable[[tuple[str, Any]], object], folder: Path | None) -> None:
        self._send, self._folder = send, folder
        self._planner: Planner | None = None
        self._warmed: set[tuple[str, str]] = set()
        self._kinds: set[str] = set()

    def prepare_fork(self, request: Request) -> None:
        """Load here what every fork would otherwise have to. A planner's worker is not shared."""
        from botbench.sim.world import warm_up

        if request.level:
            warm_up()
            import_module("botbench.sim.episode")
        for name in request.modules:
            with suppress(ImportError):
                import_module(name)
        for kind in request.kinds:
            if request.solver.is_ours and (request.solver.name, kind) not in self._warmed:
                self._warm_planner(request.solver, kind)
        self.close()

    def close(self) -> None:
        if self._planner:
            self._planner.close()
        self._planner = None

    def play(self, request: Request, journal: Journal) -> Played:
        loaded, self._kinds = len(sys.modules), set()
        random.seed(request.seed)
        np.random.seed(request.seed % 2**32)
        with ExitStack() as stack:
            bots = {}
            for number in range(len(request.bots)):
                if request.exits.get(number, inf) >= 0:
                    with self._blaming(request, number):
                        bots[number] = self._load(request, number, journal, stack)
            journal.hand_to(NOBODY)
            plans = self._play(request, bots, journal, stack) if request.level else {}
        fresh = list(sys.modules)[loaded:]
        shared = (name for name in fresh if name.partition(".")[0] in SHARED_LIBRARIES)
        return Played(plans, tuple(shared), tuple(self._kinds))

    def _load(self, request: Request, number: int, journal: Journal, stack: ExitStack) -> Any:
        """The bot; or for a program, which needs the world, where its output goes."""
        plugin, output = request.bots[number], None
        if self._folder:
            output = stack.enter_context((self._folder / OUTPUT.format(number)).open("ab")).fileno()
        if is_program(plugin):
            from botbench.ut2004.server.programs import read_program

            read_program(plugin)
            return output
        modules = PrivateModules(plugin.file.parent) if plugin.file else None
        its_turn = partial(_turn, modules, output)
        journal.hand_to(number)
        with its_turn():
            plugin = imported(plugin)
        journal.hand_to(NOBODY)
        if request.level:
            for kind in kinds_to_plan(plugin.target, LEVEL_KINDS[request.level.kind].problems):
                self._warm_planner(request.solver, kind)
        journal.hand_to(number)
        if len(request.bots) == 1:  # Then its turn need never end, which saves time.
            stack.enter_context(its_turn())
            return plugin.build(planner=self._planner)
        with its_turn():
            return _TakingTurns(plugin.build(planner=self._planner), its_turn)

    def _warm_planner(self, solver: Plugin, kind: str) -> None:
        if self._planner is None or self._planner.spec != solver:
            self.close()
            self._planner = Planner(solver)
        self._planner.warm_up(kind)
        self._warmed.add((solver.name, kind))
        self._kinds.add(kind)

    def _play(
        self, request: Request, bots: dict[int, Any], journal: Journal, stack: ExitStack
    ) -> dict[int, list]:
        """Returns each bot's plans."""
        from botbench.core.survey import known_map
        from botbench.sim.episode import Participant, play_episode
        from botbench.sim.world import World, warm_up

        level = request.level
        assert level
        warm_up()
        world, server, participants = World(level, request.seed), None, []
        for number, bot in bots.items():
            plugin = request.bots[number]
            player = world.join(plugin.name, team=number % 2 if level.flags else 0)
            plans: list | None = [] if request.record_plans else None
            participant = Participant(number, bot, player, request.exits.get(number, inf), plans)
            participants.append(participant)
            if is_program(plugin):
                from botbench.ut2004.server.programs import ProgramServer

                server = server or stack.enter_context(ProgramServer(world, request.patience))
                participant.bot = server.start(plugin, player, request.seed, output=bot)

        def advance(time: float) -> None:
            assert server
            journal.hand_to(NOBODY)  # The server has its own patience.
            server.run_until(time)

        def on_fault(participant: "Participant", error: BaseException) -> None:
            self._report(request.bots[participant.number], participant.number, error)

        play_episode(
            world,
            known_map(level),
            participants,
            seconds=request.seconds,
            interval=request.interval,
            seed=request.seed,
            journal=journal,
            on_fault=on_fault,
            advance=advance if server else None,
        )
        journal.hand_to(NOBODY)
        return {participant.number: participant.plans or [] for participant in participants}

    @contextmanager
    def _blaming(self, request: Request, number: int) -> Iterator[None]:
        """A wrong class or option is the caller's mistake. All else fails only that bot."""
        plugin = request.bots[number]
        try:
            yield
        except InputError as error:
            is_mistyped = plugin.target and not isinstance(error.__context__, SyntaxError)
            if request.is_strict or is_mistyped:
                raise
            self._report(plugin, number, error)
        except BaseException as error:
            self._report(plugin, number, error)

    def _report(self, bot: Plugin, number: int, error: BaseException) -> None:
        # With no folder we are in the user's process, where these are Ctrl-C and a debugger's quit.
        if not self._folder and type(error).__name__ in ("KeyboardInterrupt", "BdbQuit"):
            raise KeyboardInterrupt from None
        if isinstance(error, InvalidCommand | InputError):
            status, message = "crashed" if isinstance(error, InputError) else "invalid", str(error)
        elif type(error).__name__ == "BdbQuit":
            status, message = "crashed", "breakpoint() works only under `botbench run --debug`"
        else:
            status, message = fault_from(error, bot.file)
        self._send(("fault", (number, BotFault(str(status), message, _traceback(error)))))


def _traceback(error: BaseException) -> str:
    """From the first frame that is the bot's own. With none, the message says it all."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_PACKAGE):
        frames = frames.tb_next
    if isinstance(error, InputError | Failure | InvalidCommand) and frames is None:
        return ""
    return "".join(traceback.format_exception(type(error), error, frames or error.__traceback__))


@contextmanager
def _turn(modules: PrivateModules | None, output: int | None) -> Iterator[None]:
    """While a bot's code runs, it has its own modules, and standard output and error."""
    with ExitStack() as stack:
        if modules:
            stack.enter_context(modules)
        if output is not None:
            for stream in (1, 2):
                stack.callback(os.close, saved := os.dup(stream))
                stack.callback(os.dup2, saved, stream)
                os.dup2(output, stream)
        yield


class _TakingTurns:
    """One of several bots in a process."""

    def __init__(self, bot: Bot, its_turn: Callable[[], Any]) -> None:
        self._bot, self._its_turn = bot, its_turn

    def start(self, *arguments: Any) -> None:
        with self._its_turn():
            self._bot.start(*arguments)

    def act(self, observation: Any) -> Any:
        with self._its_turn():
            return as_commands(self._bot.act(observation))  # The answer may be a generator.

    @property
    def planned_route(self) -> Any:
        return getattr(self._bot, "planned_route", None)
