"""HiGHS as a dual simplex method that is changed a little and run again, many times."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.tours.costs import OutOfTime
from botbench.planning.solvers.tours.kernels import Floats, Ints

_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "parallel": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,
    "dual_simplex_cost_perturbation_multiplier": 0.0,
}
_DEVEX, _STEEPEST_EDGE = 1, 2
_PIVOTS_PER_ROW = 0.1
"""A solve of more pivots than this repays the start of steepest edge."""
_PIVOTS_PER_CALL = 1000
_CALLS_PER_SOLVE = 25
_STATUS = highspy.HighsModelStatus


class SimplexFailed(Exception):
    """Numerical trouble, as with distances of very different magnitudes."""


class Simplex:
    """Minimises over columns between 0 and an upper bound. Tables have a line for each new item."""

    def __init__(self, deadline: Deadline, *, steepest_edge: bool = True) -> None:
        """Steepest edge takes fewer pivots than Devex, but HiGHS computes its weights anew after
        each change of rows or columns. If allowed, it is used while solves are long.
        """
        self._deadline, self._steepest_edge = deadline, steepest_edge
        self._highs = highspy.Highs()
        self.pivots, self._usual_pivots = 0, 0.0
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)

    def add_rows(self, table: NDArray[Any], lower: Floats, upper: Floats) -> None:
        self._highs.addRows(len(table), lower, upper, *_packed(table))

    def add_columns(self, table: NDArray[Any], costs: Floats, upper: float) -> None:
        count = len(table)
        self._highs.addCols(count, costs, np.zeros(count), np.full(count, upper), *_packed(table))

    def delete_rows(self, rows: Ints) -> None:
        self._highs.deleteRows(len(rows), rows.astype(np.int32))

    def delete_columns(self, columns: Ints) -> None:
        self._highs.deleteCols(len(columns), columns.astype(np.int32))

    def bound_row(self, row: int, lower: float, upper: float) -> None:
        self._highs.changeRowBounds(row, lower, upper)

    def solve(self, cutoff: float = math.inf) -> tuple[Floats, Floats, Floats]:
        """The values of the columns, and the values and duals of the rows.

        It may stop once the objective is above `cutoff`. Only the duals are of use then.
        """
        self._highs.setOptionValue("objective_bound", float(cutoff))
        before = self.pivots
        is_long = self._usual_pivots > _PIVOTS_PER_ROW * self._highs.getNumRow()
        self._price_by(_STEEPEST_EDGE if self._steepest_edge and is_long else _DEVEX)
        for _ in range(2):
            if self._finish():
                if before:
                    self._usual_pivots += (self.pivots - before - self._usual_pivots) / 2
                answer = self._highs.getSolution()
                values = answer.col_value, answer.row_value, answer.row_dual
                return np.array(values[0]), np.array(values[1]), np.array(values[2])
            self._highs.clearSolver()
            self._highs.setOptionValue("dual_simplex_cost_perturbation_multiplier", 1.0)
        raise SimplexFailed

    def estimate(self, pivots: int) -> float:
        """The objective after at most this many pivots."""
        self._price_by(_DEVEX)
        self._run(pivots)
        return float(self._highs.getObjectiveValue())

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Afterwards the basis is as it was."""
        basis = self._highs.getBasis()
        yield
        self._highs.setBasis(basis)

    def _price_by(self, strategy: int) -> None:
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", strategy)

    def _finish(self) -> bool:
        for _ in range(_CALLS_PER_SOLVE):
            if (status := self._run(_PIVOTS_PER_CALL)) != _STATUS.kIterationLimit:
                return status in (_STATUS.kOptimal, _STATUS.kObjectiveBound)
        return False

    def _run(self, pivots: int) -> Any:
        if self._deadline.expired():
            raise OutOfTime
        self._highs.setOptionValue("simplex_iteration_limit", pivots)
        # The clock of HiGHS adds up over its runs.
        seconds = self._highs.getRunTime() + self._deadline.remaining()
        self._highs.setOptionValue("time_limit", seconds)
        self._highs.run()
        if self._highs.getModelStatus() == _STATUS.kTimeLimit:
            raise OutOfTime
        done = max(0, int(self._highs.getInfoValue("simplex_iteration_count")[1]))
        self.pivots += done
        per_pivot = 5 + self._highs.getNumRow() / 50 + self._highs.getNumNz() / 1500
        self._deadline.spend(50 + (25 + done) * per_pivot)
        return self._highs.getModelStatus()


def _packed(table: NDArray[Any]) -> tuple[int, NDArray[np.int32], NDArray[np.int32], Floats]:
    """The lines of a table in the compressed form that HiGHS takes."""
    places = np.flatnonzero(table != 0)
    width = max(1, table.shape[1])
    starts = np.searchsorted(places, np.arange(len(table)) * width).astype(np.int32)
    values = table.ravel()[places].astype(np.float64)
    return len(places), starts, (places % width).astype(np.int32), values
