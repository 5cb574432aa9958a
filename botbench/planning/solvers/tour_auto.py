"""`auto` for tours."""

from botbench.planning.solvers.held_karp import HeldKarp


class TourAuto(HeldKarp):
    pass
