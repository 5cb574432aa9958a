"""What our own tour solvers tell the harness about themselves."""

from importlib.metadata import version
from typing import ClassVar


class OwnSolver:
    kinds: ClassVar = {"tour"}
    specialised: ClassVar = True
    honours_work: ClassVar = True

    @property
    def version(self) -> str:
        return version("botbench")
