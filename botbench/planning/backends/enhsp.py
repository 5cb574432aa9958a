"""ENHSP, a numeric planner in Java, run on our PDDL."""

import re
import subprocess
from functools import cache
from typing import ClassVar

from botbench.core.detour import DetourProblem
from botbench.pddl import check_encoding
from botbench.planning.backends.costs import FLOAT32_LIMIT
from botbench.planning.backends.peer import Peer
from botbench.planning.backends.planner_run import run_planner
from botbench.planning.backends.recipe import Recipe
from botbench.planning.protocol import Answer, Deadline

_OLDEST_JAVA = 17
_JAVA_OPTIONS = ["-XX:+UseSerialGC", "-XX:-UsePerfData"]
_SHORT_SECONDS = 10
"""Within this time on one core, Java's optimising compiler costs more than it gains."""
UNSOLVABLE_PHRASES = ["Problem unsolvable", "Unsolvable Problem", "Problem Detected as Unsolvable"]
"""ENHSP exits with 0 after most errors too, so only these words show that no plan exists."""
_STATS = {
    "expansions": r"Expanded Nodes: ?(\d+)",
    "search_milliseconds": r"Search Time \(msec\): ?(\d+)",
}


@cache
def missing_java() -> str | None:
    # It is run, not just looked for, because macOS has a `java` that only says to install Java.
    try:
        banner = subprocess.run(["java", "-version"], capture_output=True).stderr
    except OSError:
        banner = b""
    found = re.search(rb'version "(\d+)', banner)
    if found and int(found[1]) >= _OLDEST_JAVA:
        return None
    return (
        f"needs Java {_OLDEST_JAVA} or later on the PATH: apt install default-jre-headless, "
        "brew install --cask temurin, or winget install Microsoft.OpenJDK.21"
    )


class Enhsp(Peer):
    """`search` replaces ENHSP's search options, as in `-s gbfs -h hmrp`."""

    kinds: ClassVar = {"detour"}
    package = "up-enhsp"
    proves_optimality = False
    default_search = "-s gbfs -h hadd"

    def __init__(self, encoding: str = "numeric", search: str | None = None) -> None:
        self.encoding = check_encoding(encoding)
        self.search = self.default_search if search is None else str(search)
        self.is_default = search is None
        self.proves_optimality &= self.is_default and encoding != "strips-unit"

    def unavailable(self) -> str | None:
        return super().unavailable() or missing_java()

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        jar = f"{self.folder()}/ENHSP/enhsp.jar"
        files = ["-o", "{domain}", "-f", "{problem}", "-sp", "{plan}", "-npm"]
        java = ["java", *_JAVA_OPTIONS]
        if deadline.remaining() <= _SHORT_SECONDS:
            java.append("-XX:TieredStopAtLevel=1")
        # ENHSP says the same words when a search that prunes, which a user's may, runs dry.
        exhausted = "unsolvable" if self.is_default else "gave_up"
        recipe = Recipe.model_construct(
            command=[*java, "-jar", jar, *files, *self.search.split()],
            encoding=self.encoding,
            optimal=self.proves_optimality,
            cost_limit=FLOAT32_LIMIT,
            outcomes={exhausted: UNSOLVABLE_PHRASES, "out_of_memory": ["OutOfMemoryError"]},
            stats=_STATS,
        )
        return run_planner(recipe, problem, deadline, seed)


class EnhspOptimal(Enhsp):
    proves_optimality = True
    default_search = "-s WAStar -h hrmax"
