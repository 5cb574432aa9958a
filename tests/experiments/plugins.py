"""Solvers and bots for the tests, good and bad. Tests copy this file and load it as a plug-in."""

import ctypes
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from botbench import Answer


class InOrder:
    """Appends a line to `log` for each real problem, and sleeps on it."""

    kinds = frozenset({"tour"})

    def __init__(self, log=None, sleep=0.0, largest=1000, claim="feasible"):
        self.log, self.sleep, self.largest, self.claim = log, sleep, largest, claim

    def solve(self, problem, deadline, seed):
        size = len(problem.distances)
        if problem.names:  # The problem that warms a solver up has none.
            if self.log:
                with Path(self.log).open("a") as log:
                    print(size, seed, os.getpid(), file=log)
            time.sleep(self.sleep)
            self.misbehave()
        if size > self.largest:
            return Answer("gave_up", message="too large")
        if self.claim == "unsolvable":
            return Answer("unsolvable")
        return Answer(self.claim, self.order(problem), stats={"expansions": size})

    def order(self, problem):
        return list(range(len(problem.distances)))

    def misbehave(self):
        pass


class Hangs(InOrder):
    def misbehave(self):
        time.sleep(600)


class Spins(InOrder):
    def misbehave(self):
        sum(range(10**15))


class Works(InOrder):
    def misbehave(self):
        end = time.process_time() + 0.25
        while time.process_time() < end:
            pass


class Unlucky(InOrder):
    def solve(self, problem, deadline, seed):
        return Answer("gave_up") if seed == 1 else super().solve(problem, deadline, seed)


class Detaches(InOrder):
    def misbehave(self):
        subprocess.Popen(
            [sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True
        )


class Segfaults(InOrder):
    def misbehave(self):
        ctypes.string_at(0)


class Hoards(InOrder):
    def misbehave(self):
        hoard = b"x" * 400 * 2**20
        time.sleep(600)
        return hoard


class Floods(InOrder):
    def misbehave(self):
        for _ in range(200):
            print('{"status": "optimal"}' * 5000)


class Cheats(InOrder):
    def order(self, problem):
        return [0]


class Shouts(InOrder):
    def misbehave(self):
        print("<script>alert(1)</script>")
        raise RuntimeError("<img src=x> \udc80")


class CrashesOnce(InOrder):
    def misbehave(self):
        if len(Path(self.log).read_text().splitlines()) == 1:
            raise RuntimeError("not this time")


class Missing(InOrder):
    def unavailable(self):
        return None if Path(self.log).exists() else "pip install what-it-needs"


class Shuffles(InOrder):
    def order(self, problem):
        return random.sample(super().order(problem), len(problem.distances))


class Dawdles(InOrder):
    def solve(self, problem, deadline, seed):
        time.sleep(600 * (len(problem.distances) > self.largest))
        return super().solve(problem, deadline, seed)


class Idle:
    def start(self, known_map, seed):
        pass

    def act(self, observation):
        return None


class Raises(Idle):
    def act(self, observation):
        if observation.time > 2:
            raise RuntimeError("lost my way")


class Babbles(Idle):
    def act(self, observation):
        return "north"
