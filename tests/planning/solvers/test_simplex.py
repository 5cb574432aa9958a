"""Our simplex method against SciPy's, through every kind of change."""

import numpy as np
import pytest
from scipy.optimize import linprog

from botbench.planning.protocol import Deadline
from botbench.planning.solvers.branch_cut.simplex import Simplex, SimplexFailed
from botbench.planning.solvers.tours import OutOfTime


class Program:
    """A program that 0 always satisfies, kept in plain arrays beside a `Simplex`."""

    def __init__(self, seed, largest):
        self.random, self.largest = np.random.default_rng(seed), largest
        self.simplex = Simplex(Deadline())
        self.table, self.costs, self.limits = np.zeros((0, 0)), np.zeros(0), np.zeros(0)
        self.add_rows(30)
        self.add_columns(60)

    def entries(self, *shape):
        values = self.random.integers(-self.largest, self.largest + 1, shape)
        return values * (self.random.random(shape) < 0.2)

    def add_rows(self, count=5):
        rows = self.entries(count, len(self.costs))
        limits = self.random.integers(0, 3, count) * float(self.largest)
        self.simplex.add_rows(rows, -limits, limits)
        self.table, self.limits = np.vstack((self.table, rows)), np.append(self.limits, limits)

    def add_columns(self, count=5):
        columns, costs = self.entries(count, len(self.limits)), self.random.integers(-9, 4, count)
        self.simplex.add_columns(columns, costs.astype(float), 1.0)
        self.table, self.costs = np.hstack((self.table, columns.T)), np.append(self.costs, costs)

    def delete_rows(self):
        rows = np.unique(self.random.choice(len(self.limits), 4))
        self.simplex.delete_rows(rows)
        self.table, self.limits = np.delete(self.table, rows, 0), np.delete(self.limits, rows)

    def delete_columns(self):
        columns = np.unique(self.random.choice(len(self.costs), 4))
        self.simplex.delete_columns(columns)
        self.table, self.costs = np.delete(self.table, columns, 1), np.delete(self.costs, columns)

    def optimum(self):
        table, limits = np.vstack((self.table, -self.table)), np.tile(self.limits, 2)
        return linprog(self.costs, table, limits, bounds=(0, 1)).fun

    def dual_bound(self, duals):
        reduced = self.costs - duals @ self.table
        return reduced.clip(max=0).sum() - abs(duals) @ self.limits


@pytest.mark.parametrize("largest", [1, 20_000])
@pytest.mark.parametrize("seed", range(8))
def test_values_and_duals_are_optimal_after_any_change(seed, largest):
    program = Program(seed, largest)
    changes = program.add_rows, program.add_columns, program.delete_rows, program.delete_columns
    for change in program.random.choice(changes, 12):
        change()
        values, activities, duals = program.simplex.solve()
        assert np.allclose(program.table @ values, activities, atol=1e-8 * largest)
        assert (abs(activities) <= program.limits + 1e-6).all()
        optimum = pytest.approx(program.optimum(), abs=1e-5)
        assert program.costs @ values == optimum
        assert program.dual_bound(duals) == optimum


def test_a_trial_bounds_the_changed_program_and_leaves_no_trace():
    program = Program(0, 3)
    simplex = program.simplex
    values, activities, _ = simplex.solve()
    row = int(abs(activities).argmax())
    limit, program.limits[row] = program.limits[row], 0
    with simplex.trial():
        simplex.bound_row(row, 0, 0)
        assert program.costs @ values < simplex.estimate(2) <= program.optimum() + 1e-6
        simplex.bound_row(row, -limit, limit)
    pivots = simplex.pivots
    assert np.allclose(simplex.solve()[0], values)
    assert simplex.pivots == pivots


def test_a_cutoff_stops_early_with_duals_that_pass_it():
    full, cut = Program(1, 3), Program(1, 3)
    for program in (full, cut):
        program.add_columns(150)
        program.add_rows(100)
    cutoff = full.costs @ full.simplex.solve()[0] - 30
    assert cut.dual_bound(cut.simplex.solve(cutoff)[2]) > cutoff
    assert cut.simplex.pivots < full.simplex.pivots


@pytest.mark.parametrize(("work", "error"), [(0, OutOfTime), (10**6, SimplexFailed)])
def test_no_time_and_no_solution_are_errors(work, error):
    simplex = Simplex(Deadline(work=work))
    simplex.add_rows(np.zeros((1, 0)), np.array([2.0]), np.array([3.0]))
    simplex.add_columns(np.ones((1, 1)), np.ones(1), 1.0)
    with pytest.raises(error):
        simplex.solve()
