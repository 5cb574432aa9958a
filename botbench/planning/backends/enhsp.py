"""ENHSP, a numeric planner in Java, run on our PDDL."""

import re
import subprocess
from functools import cache
from itertools import pairwise
from typing import ClassVar

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError, did_you_mean
from botbench.pddl import check_encoding
from botbench.planning.backends.costs import FLOAT32_LIMIT
from botbench.planning.backends.peer import Peer
from botbench.planning.backends.planner_run import run_planner
from botbench.planning.backends.recipe import Recipe
from botbench.planning.protocol import Answer, Deadline

_OLDEST_JAVA = 17
_JAVA_OPTIONS = ["-XX:ActiveProcessorCount=1", "-XX:-UsePerfData"]
"""Java then picks its serial collector. Naming that would clash with a user's own choice."""
_SHORT_SECONDS = 10
"""Within this time on one core, Java's optimising compiler costs more than it gains."""
UNSOLVABLE_PHRASES = ["Problem unsolvable", "Unsolvable Problem", "Problem Detected as Unsolvable"]
"""ENHSP exits with 0 after most errors too, so only these words show that no plan exists."""
_STATS = {
    "expansions": r"Expanded Nodes: ?(\d+)",
    "search_milliseconds": r"Search Time \(msec\): ?(\d+)",
}
# ENHSP takes any other value for its default, without a word.
_CHOICES = {
    "-h": "hadd hradd hmax hrmax hmrp hmrp_fix hmrp_easy_fix hmrp_fix_tran aibr gc ngc mgc hgen "
    "h1res h1res2 h1res3 h1res4 hlm-count hlm-lp hlm-lp-gurobi blind 01blind",
    "-s": "gbfs lazygbfs wastar lazywastar ehs ida",
    "-planner": "sat-hmrp sat-hmrph sat-hmrphj sat-hmrpff sat-hadd sat-aibr sat-hradd "
    "opt-hmax opt-hlm opt-hlmrd opt-hrmax opt-blind",
    "-ties": "arbitrary larger_g smaller_g",
    "-red": "no brute smart",
    "-gro": "internal naive fd metricff",
    "-ha": "true false",
    "-ht": "true false",
}
_OTHER_OPTIONS = "-wh -k -dl -timeout -tolerance -anytime -autoanytime -dap -uch -sdac -silent -pai"


def check_options(options: str) -> list[str]:
    """The words of ENHSP's options, unless it would ignore one."""
    words, known = options.split(), [*_CHOICES, *_OTHER_OPTIONS.split()]
    flags = [word for word in words if word.startswith("-")]
    if words and words[-1] in _CHOICES:
        raise InputError(f"ENHSP's {words[-1]} needs a value")
    for before, word in pairwise(["", *words]):
        if before in _CHOICES:
            choices = _CHOICES[before].split()
            if (word.lower() if before == "-s" else word) not in choices:
                raise InputError(f"ENHSP has no {before} {word}; {did_you_mean(word, choices)}")
        elif word not in known and not (before in known and word.replace(".", "", 1).isdigit()):
            raise InputError(f"ENHSP has no option {word}; {did_you_mean(word, known)}")
    if len(set(flags)) < len(flags) or ("-planner" in flags and {"-h", "-s", "-ties"} & {*flags}):
        raise InputError("ENHSP takes each option once, and -planner in place of -h, -s and -ties")
    return words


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
        self.search = check_options(self.default_search if search is None else str(search))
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
            command=[*java, "-jar", jar, *files, *self.search],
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
