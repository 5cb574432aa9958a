"""How `detours-v1` was made: `python -m benchmarks.freeze_suite NAME` writes a suite's file.

A released suite is never made again, since the generators change. Use this for its successor.
"""

import json
import sys
from zipfile import ZIP_LZMA, ZipFile, ZipInfo

from botbench import Answer, Deadline, generate, load_problem
from botbench.families.generated import family_level
from botbench.families.suite import FORMAT, INDEX, digest, suite_file
from botbench.planning.kinds import problem_text
from botbench.planning.result import judge
from botbench.planning.solvers.auto import Auto

FIRST_SEED = 7000
WORK = 10_000_000
"""For each reference answer: about ten seconds, where a solver gets two."""

DEPTHS = dict.fromkeys((1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024, 2048), 2)
SEEDS_BY_SIZE = {
    "water": DEPTHS,
    "water-forced": DEPTHS,
    "flood": dict.fromkeys((3, 5, 10, 20, 40, 80, 160, 320, 640, 1280), 3),
    "marsh": dict.fromkeys((2, 5, 10, 20, 30, 40, 80, 160, 320, 640), 3),
    "moat": dict.fromkeys((2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128), 2)
    | {256: 8, 384: 12, 512: 20},
}
# An unsolvable instance is a level at slack 0, made harsher in steps until that is proved.
UNSOLVABLE = {
    "water": ("DamagePerSec", 1, (2, 16, 128)),
    "water-forced": ("DamagePerSec", 1, (2, 16, 128)),
    "flood": ("DamagePerSec", 1, (5, 10, 20, 80)),
    "marsh": ("Spacing", 100, (5, 10, 20, 80)),
    "moat": ("MoatDamage", 1, (4, 8, 16, 32)),
}


def best_known(level, problem):
    """Our solver's answer, with the generator's plan if that is cheaper."""
    result = judge(problem, Auto().solve(problem, Deadline(work=WORK), 0))
    known = level.certificate
    if known and known.plan and (result.cost is None or known.cost < result.cost):
        assert not result.status.is_proof
        result = judge(problem, Answer("feasible", known.plan, result.bound))
    return result


def solvable(family, size, seed):
    level = family_level(family, size, seed)
    problem = load_problem(level)
    return problem, best_known(level, problem)


def unsolvable(family, size, seed):
    key, step, _ = UNSOLVABLE[family]
    level = family_level(family, size, seed, {} if "water" in family else {"Slack": 0})
    settings = {k: v for k, v in level.parameters.items() if k not in ("Detours", "Forced")}
    while True:
        settings[key] += step
        problem = load_problem(generate(level.kind, settings, seed, solver=None))
        result = judge(problem, Auto().solve(problem, Deadline(work=WORK), 0))
        if result.status == "unsolvable":
            return problem, result


def instances():
    for family, counts in SEEDS_BY_SIZE.items():
        places = [(solvable, size, n) for size, count in counts.items() for n in range(count)]
        places += [(unsolvable, size, counts[size]) for size in UNSOLVABLE[family][2]]
        for make, size, number in places:
            seed = FIRST_SEED + number
            problem, known = make(family, size, seed)
            name = f"{family}-{size:04}-{number + 1:02}"
            print(name, known.status, known.cost, known.bound, flush=True)
            entry = {"name": name, "family": family, "size": size, "seed": seed}
            entry |= {"status": known.status, "bound": known.bound, "plan": known.plan}
            yield entry, problem_text(problem).encode()


def freeze(name):
    made = list(instances())
    files = {f"{entry['family']}/{entry['name']}.json": text for entry, text in made}
    print("digest", digest(files.items()))
    index = {"format": FORMAT, "instances": [entry for entry, _ in made]}
    files[INDEX] = json.dumps(index, separators=(",", ":")).encode()
    with ZipFile(suite_file(name), "x") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content, ZIP_LZMA)


if __name__ == "__main__":
    freeze(sys.argv[1])
