"""A solver that misbehaves as its seed tells it to."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

from botbench import Answer

TRICKS = (
    "none", "hang", "spin", "segfault", "exit", "raise", "eat", "flood", "detach",
    "detach_and_spin", "offer_and_spin", "offer_and_eat", "late", "nonsense",
)  # fmt: skip
_DAEMON = "import os, time\nif not os.fork(): os.setsid(); time.sleep(120)"


class Unruly:
    kinds = frozenset({"tour"})

    def __init__(self, mark=""):
        self.mark = mark

    def solve(self, problem, deadline, seed):
        self.plan = list(range(len(problem.distances)))
        self.deadline = deadline
        answer = getattr(self, f"do_{TRICKS[seed]}")()
        return answer or Answer("feasible", self.plan, stats={"folder": str(Path.cwd())})

    def do_none(self):
        pass

    def do_hang(self):
        time.sleep(120)

    def do_spin(self):
        sum(range(10**11))  # One call into C, which never lets go of the interpreter.

    def do_segfault(self):
        ctypes.string_at(0)

    def do_exit(self):
        os._exit(3)

    def do_raise(self):
        raise KeyError("oops")

    def do_eat(self):
        self.hoard = b"x" * (600 * 2**20)
        self.do_hang()

    def do_flood(self):
        for _ in range(2000):
            os.write(1, b"noise\n" * 2000)

    def do_detach(self):
        subprocess.run([sys.executable, "-c", _DAEMON, self.mark], check=True)

    def do_detach_and_spin(self):
        self.do_detach()
        self.do_spin()

    def do_offer_and_spin(self):
        self.deadline.offer(self.plan, 2)
        self.do_spin()

    def do_offer_and_eat(self):
        self.deadline.offer(self.plan, 2)
        self.do_eat()

    def do_late(self):
        time.sleep(self.deadline.remaining() + 0.07)

    def do_nonsense(self):
        return self.plan
