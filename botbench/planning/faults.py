"""What an exception in a solver or a bot means."""

import traceback
from pathlib import Path
from typing import NamedTuple

from botbench.core.errors import Failure, IllegalPlan

MESSAGE_LENGTH = 2000


class Fault(NamedTuple):
    status: str
    message: str


def fault_from(error: BaseException, own_file: Path | None) -> Fault:
    """A crash is placed in the plug-in's own file, if it passed through there."""
    if isinstance(error, IllegalPlan):
        return Fault("invalid", str(error))
    if isinstance(error, Failure):
        return Fault(getattr(error, "status", "crashed"), str(error))
    if isinstance(error, MemoryError):
        return Fault("out_of_memory", str(error) or "an allocation failed")
    if isinstance(error, ModuleNotFoundError):
        return Fault("unavailable", f"{error}; install the package that has it")
    frames = traceback.extract_tb(error.__traceback__)
    place = ([frame for frame in frames if Path(frame.filename) == own_file] or frames)[-1]
    cause = " ".join(f"{type(error).__name__}: {error}"[:MESSAGE_LENGTH].split()).removesuffix(":")
    return Fault("crashed", f"{cause} ({place.filename}, line {place.lineno})")
