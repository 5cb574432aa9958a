"""Rounds and beams take turns on one network."""

from botbench.planning.solvers.labels.kernel import Work
from botbench.planning.solvers.labels.network import Network
from botbench.planning.solvers.labels.rounds import Rounds
from botbench.planning.solvers.labels.standing import Standing
from botbench.planning.solvers.labels.widening import widen

PATIENCE = 20_000
"""The rounds settle most problems with less work than this, so they start alone."""
FEW_KITS = 20
BEAM_SHARE_IF_FEW, BEAM_SHARE = 4, 1
"""The beams' work for each unit of the rounds'. Only with few medkits are they sure to finish."""


class Runner:
    def __init__(self, network: Network, most_labels: int) -> None:
        self.standing = Standing(network)
        self.rounds = Rounds(self.standing, most_labels)
        self.work = 0.0
        self.is_over = False
        share = BEAM_SHARE_IF_FEW if network.kits_per_layer <= FEW_KITS else BEAM_SHARE
        self._job = _in_turn(self.rounds.play(), widen(self.standing), share)

    def proceed(self) -> float:
        """Do a little more, and say how much. It is over when settled or out of room."""
        work = next(self._job, None)
        self.is_over = work is None or self.standing.is_settled
        self.work += work or 0
        return work or 0


def _in_turn(rounds: Work, beams: Work, share: float) -> Work:
    owed = -share * PATIENCE
    for work in rounds:
        yield work
        owed += share * work
        while owed > 0 and (paid := next(beams, None)) is not None:
            yield paid
            owed -= paid
    yield from beams
