"""A solver inside its worker. `budget.py` holds the other side of this conversation."""

import json
import reprlib
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from botbench.core.check import Problem
from botbench.core.errors import Failure, IllegalPlan, InputError
from botbench.planning.channel import Channel
from botbench.planning.processes import end_own_descendants
from botbench.planning.protocol import Answer, Deadline
from botbench.planning.registry import SolverSpec, build

Reply = tuple[str, Any]
"""`done` with a value, or `bad_input` or a harness status with a message."""

_MESSAGE_LENGTH = 2000


def host_solver(channel: Channel, spec: SolverSpec) -> None:
    host = _Host(channel, spec)
    requests: dict[str, Callable[..., Reply]] = {
        "load": host.load,
        "warm_up": host.warm_up,
        "solve": host.solve,
    }
    while True:
        request, *arguments = channel.receive()
        reply = _guarded(partial(requests[request], *arguments))
        end_own_descendants()
        channel.send(reply)


class _Host:
    def __init__(self, channel: Channel, spec: SolverSpec) -> None:
        self.channel = channel
        self.spec = spec
        self.solver: Any = None

    def load(self) -> Reply:
        try:
            self.solver, info = build(self.spec)
        except InputError as error:
            return "bad_input", str(error)
        return "done", info

    def warm_up(self, kind: str) -> Reply:
        if hasattr(self.solver, "warm_up"):
            self.solver.warm_up(kind)
        return "done", None

    def solve(self, problem: Problem, seconds: float, work: float, seed: int) -> Reply:
        # The problem has arrived; the owner now starts the clock.
        self.channel.send(("done", None))
        self.channel.receive()
        answer = self.solver.solve(problem, Deadline(seconds, work, self.offer), seed)
        if not isinstance(answer, Answer):
            return "invalid", f"solve() must return an Answer, not {reprlib.repr(answer)}"
        status, plan, bound, stats = _plain(
            [answer.status, answer.plan, answer.bound, answer.stats]
        )
        message = str(answer.message or "")[:_MESSAGE_LENGTH]
        return "done", Answer(status, plan, bound, message, stats if type(stats) is dict else {})

    def offer(self, plan: Any, bound: float | None) -> None:
        self.channel.send(("offer", _plain([plan, bound])))


def _guarded(request: Callable[[], Reply]) -> Reply:
    try:
        return request()
    except IllegalPlan as error:
        return "invalid", str(error)
    except Failure as error:
        return "crashed", str(error)
    except MemoryError as error:
        return "out_of_memory", str(error) or "an allocation failed"
    except ModuleNotFoundError as error:
        return "unavailable", f"{error}; install the package that has it"
    except Exception as error:
        traceback.print_exc()
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error}"[:_MESSAGE_LENGTH]
        return "crashed", f"{cause} ({frame.filename}, line {frame.lineno})"


def _plain(value: Any) -> Any:
    """JSON's types only: the owner cannot import a solver's own classes, and results are stored."""
    text = json.dumps(value, default=_plain_part, skipkeys=True)
    return json.loads(text, parse_constant=lambda _: None)


def _plain_part(part: Any) -> Any:
    if hasattr(part, "tolist"):
        return part.tolist()
    return list(part) if isinstance(part, range | deque) else reprlib.repr(part)
