"""Any distances as integers that are safe to add up.

A distance d becomes floor((d - base) / step). Every tour has the same number of legs, so the
base changes no ranking, and rounding down keeps every lower bound true. The step is the greatest
common divisor when that makes the numbers small enough, and then nothing is lost.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from botbench.planning.protocol import Deadline

TOLERANCE = Fraction(1, 10**9)
"""How far above the optimum, relative to it, an `optimal` tour may be unless `Costs.strict`."""

_LARGEST_SUM = 2**62
_ABSENT = -1

Tour = Sequence[int] | NDArray[np.int64]
_BLOCK_ENTRIES = 2**16
_WORK_PER_ENTRY = 0.004


@dataclass(frozen=True)
class Costs:
    matrix: NDArray[np.int64]
    """At least 4 cities, zeros on the diagonal, and no sum of a tour overflows."""
    symmetric: bool
    longest: int
    """The largest entry that is not `missing`."""
    missing: int | None
    """The entry, if there is one, of arcs that no best tour uses. It exceeds any tour without."""
    start: list[int]
    """A nearest-neighbour tour, which may use `missing` arcs."""
    base: Fraction
    step: Fraction
    exact: bool
    """Whether nothing was rounded."""
    strict: bool
    """Whether the distances are whole numbers up to 2**53, for which a proof has no tolerance."""

    def length(self, tour: Tour) -> int:
        order = np.asarray(tour)
        return int(self.matrix[order[:-1], order[1:]].sum() + self.matrix[order[-1], order[0]])

    def arc_codes(self, tails: NDArray[np.int64], heads: NDArray[np.int64]) -> NDArray[np.int64]:
        """Places in the flattened matrix: in its upper half if it is symmetric."""
        if self.symmetric:
            tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
        return tails * len(self.matrix) + heads

    def proof(self, length: int) -> int:
        """The lower bound that is enough to call a tour of this length optimal."""
        if self.missing is not None and length >= self.missing:
            return self.missing
        return length if self.strict else length - int(length * TOLERANCE / 2)

    def distance(self, length: int) -> Fraction:
        """The least that a tour of this length can measure in the problem's own distances."""
        return len(self.matrix) * self.base + length * self.step


@dataclass
class _Survey:
    shortest: float = math.inf
    longest: float = 0.0
    whole: bool = True
    symmetric: bool = True
    complete: bool = True


def integer_costs(
    distances: NDArray[np.float64], start: list[int], cap: float, largest: int, deadline: Deadline
) -> Costs:
    """Distances above the finite `cap` count as missing, and no entry exceeds `largest`."""
    size = len(distances)
    survey = _survey(distances, cap, deadline)
    headroom = 1 if survey.complete else size
    grain = _grain(survey, _LARGEST_SUM // size // headroom)
    lowest = math.floor(survey.shortest / grain)
    matrix, exact = _count_grains(distances, survey, grain, lowest, deadline)

    common = common_divisor(matrix, deadline)
    spread = math.floor(survey.longest / grain) - lowest
    coarsening = max(1, -(-spread // common // max(1, (largest - 1) // headroom)))
    divisor = common * coarsening
    missing = None if survey.complete else size * (spread // divisor) + 1
    for rows in row_blocks(size, deadline) if missing or divisor > 1 else ():
        block = matrix[rows]
        block //= divisor
        if missing:
            block[block == _ABSENT] = missing
    return Costs(
        matrix=matrix,
        symmetric=survey.symmetric,
        longest=spread // divisor,
        missing=missing,
        start=start,
        base=lowest * Fraction(grain),
        step=divisor * Fraction(grain),
        exact=exact and coarsening == 1,
        strict=survey.whole and survey.longest <= 2**53,
    )


def _survey(distances: NDArray[np.float64], cap: float, deadline: Deadline) -> _Survey:
    survey = _Survey()
    for rows in row_blocks(len(distances), deadline):
        block = distances[rows].copy()
        if survey.symmetric:
            survey.symmetric = bool((distances[: rows.stop, rows] == block[:, : rows.stop].T).all())
        np.fill_diagonal(block[:, rows], math.inf)
        survey.shortest = min(survey.shortest, float(block.min()))
        np.fill_diagonal(block[:, rows], 0)
        if block.max() > cap:
            survey.complete = False
            block[block > cap] = 0
        survey.longest = max(survey.longest, float(block.max()))
        survey.whole = survey.whole and bool((block == np.floor(block)).all())
    return survey


def _grain(survey: _Survey, room: int) -> float:
    """The finest useful power of two in which the spread of the distances fits the room."""
    grain = max(math.ulp(survey.shortest), 1.0 if survey.whole else 0.0)
    needed = (survey.longest - survey.shortest) / room
    return grain if needed < grain else math.ldexp(1.0, math.frexp(needed)[1])


def _count_grains(
    distances: NDArray[np.float64], survey: _Survey, grain: float, lowest: int, deadline: Deadline
) -> tuple[NDArray[np.int64], bool]:
    matrix, exact = np.empty(distances.shape, np.int64), True
    for rows in row_blocks(len(distances), deadline):
        block = distances[rows] if survey.complete else np.minimum(distances[rows], survey.longest)
        counts = matrix[rows]
        counts[:] = block if grain == 1 else block / grain
        if exact and not (survey.whole and grain == 1):
            exact = bool((counts * grain == block).all())
        counts -= lowest
        if not survey.complete:
            counts[distances[rows] > survey.longest] = _ABSENT
        np.fill_diagonal(counts[:, rows], 0)
    return matrix, exact


def common_divisor(matrix: NDArray[np.int64], deadline: Deadline) -> int:
    """Of the positive entries of a square matrix, or 1 if there are none."""
    common = 0
    for rows in row_blocks(len(matrix), deadline):
        block = np.maximum(matrix[rows], 0)
        common = math.gcd(common, int(np.gcd.reduce(block[0])))
        if common == 0 or (common > 1 and (block // common * common != block).any()):
            common = math.gcd(common, int(np.gcd.reduce(block, axis=None)))
        if common == 1:
            break
    return common or 1


class OutOfTime(Exception):
    """The deadline passed in a step that has no partial result."""


def row_blocks(size: int, deadline: Deadline) -> Iterator[slice]:
    """The rows of a square matrix, a few at a time. The first block is always given."""
    height = max(1, _BLOCK_ENTRIES // size)
    for top in range(0, size, height):
        if top and deadline.expired():
            raise OutOfTime
        deadline.spend(min(height, size - top) * size * _WORK_PER_ENTRY)
        yield slice(top, min(top + height, size))
