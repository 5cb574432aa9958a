"""SymK: optimal search over sets of states, held as decision diagrams."""

from botbench.planning.backends.fast_downward import Downward


class Symk(Downward):
    package = "up-symk"
    checkout = "symk"
    proves_optimality = True
    default_search = "sym_bd()"
