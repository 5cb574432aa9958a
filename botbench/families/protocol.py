"""What a family is, and how a user's own is loaded."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from typing import Protocol

from botbench.core.check import Problem
from botbench.core.errors import InputError
from botbench.planning.host import fault_from
from botbench.planning.kinds import KINDS
from botbench.planning.plugins import Plugin, PrivateModules
from botbench.planning.protocol import Answer

GROUP = "botbench.families"


class Family(Protocol):
    """Problems of one `kind` and of growing size, on which solvers are compared.

    It needs no base class. `sizes` is the default ladder, and `size_name` says what they count.
    """

    @property
    def kind(self) -> str: ...

    @property
    def size_name(self) -> str: ...

    @property
    def sizes(self) -> Sequence[int]: ...

    def problem(self, size: int, seed: int) -> Problem:
        """The same size and seed must always give the same problem."""


@dataclass(frozen=True, kw_only=True)
class ListedInstance:
    """One of a suite's problems."""

    name: str
    family: str
    size: int
    seed: int
    load: Callable[[], Problem]
    known: Answer | None = None
    """The best plan and bound that are known."""


class PluginFamily:
    """A user's family, held to the protocol. It runs in this process, off the clock."""

    def __init__(self, plugin: Plugin) -> None:
        self._file = plugin.file
        self._modules = PrivateModules(plugin.file.parent) if plugin.file else nullcontext()
        with self._guarded():
            self._family = plugin.build()
        for member in ("kind", "size_name", "sizes", "problem"):
            if not hasattr(self._family, member):
                raise InputError(f"{plugin.name}: a family needs `{member}`")
        self.kind, self.size_name = str(self._family.kind), str(self._family.size_name)
        self.sizes = self._family.sizes
        if self.kind not in KINDS:
            raise InputError(f"{plugin.name}: `kind` must be one of {', '.join(KINDS)}")

    def problem(self, size: int, seed: int) -> Problem:
        with self._guarded():
            problem = self._family.problem(size, seed)
        if not isinstance(problem, expected := KINDS[self.kind].type):
            raise InputError(f"problem() must return a {expected.__name__}, not {problem!r:.60}")
        return problem

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with (
                self._modules,
                redirect_stdout(sys.stderr),
            ):  # Stdout may be carrying JSON.
                yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(fault_from(error, self._file).message) from error
