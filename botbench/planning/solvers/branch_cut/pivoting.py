"""The steps of the dual simplex method, with steepest edges and a bound-flipping ratio test.

The program is A x = 0 with every variable between two finite bounds, so any basis is dual feasible
once each other variable stands at the bound that its reduced cost asks for.
"""

from typing import NamedTuple

import numpy as np

from botbench.core.compiling import inlined, kernel, step
from botbench.planning.solvers.branch_cut.factors import (
    TINY,
    Factors,
    Sparse,
    add_line,
    solve,
    solve_transposed,
)
from botbench.planning.solvers.tours.kernels import Floats, Ints

PAUSED, OPTIMAL, STUCK = range(3)
_FEASIBLE = 1e-7
_TIED = 1e-9
"""Reduced costs may go this far to the wrong side for the sake of a larger pivot (Harris)."""
_LEAST_PIVOT = 1e-7


class Variables(NamedTuple):
    costs: Floats
    lower: Floats
    upper: Floats
    side: Floats
    """1 at the lower bound, -1 at the upper, and 0 in the basis."""
    weights: Floats
    """For a basic variable, the squared length of its row of the inverse, or 0 if not known."""
    values: Floats
    reduced_costs: Floats
    in_row: Floats
    """The entries of the pivot row."""


class Basis(NamedTuple):
    """By place in the factors."""

    variables: Ints
    values: Floats
    lower: Floats
    upper: Floats
    weights: Floats
    inverse_row: Floats
    scratch: Floats


class Tableau(NamedTuple):
    rows: Sparse
    columns: Sparse
    factors: Factors
    variables: Variables
    basis: Basis
    candidates: Ints


@kernel
def restart(tableau: Tableau, updates: int) -> None:
    """Compute the duals and the values afresh."""
    rows, _, factors, variables, basis, places = tableau
    for place in range(len(basis.variables)):
        variable = basis.variables[place]
        if variables.weights[variable] == 0:
            variables.weights[variable] = _find_inverse_row(tableau, updates, place, basis.scratch)
        basis.lower[place], basis.upper[place] = (
            variables.lower[variable],
            variables.upper[variable],
        )
        basis.weights[place] = variables.weights[variable]
        basis.inverse_row[place], basis.values[place] = variables.costs[variable], 0
    for place in range(len(basis.variables)):
        places[place] = place
    solve_transposed(factors, updates, basis.inverse_row, places, len(basis.variables))
    _combine_rows(rows, factors, basis.inverse_row, variables.in_row)
    for variable in range(len(variables.costs)):
        reduced = variables.costs[variable] - variables.in_row[variable]
        variables.reduced_costs[variable] = reduced
        if reduced * variables.side[variable] < -_FEASIBLE:
            variables.side[variable] *= -1
        if variables.side[variable]:
            bounds = variables.lower if variables.side[variable] > 0 else variables.upper
            variables.values[variable] = bounds[variable]
            if bounds[variable]:
                _add_column(
                    tableau.columns, factors.rank, variable, -bounds[variable], basis.values
                )
    solve(factors, updates, basis.values)


@kernel
def pivot(tableau: Tableau, updates: int, most: int) -> tuple[int, int]:
    """Go on until the factors have `most` updates. Gives a verdict and their number."""
    rows, columns, factors, variables, basis, candidates = tableau
    while updates < most:
        place = _leaving_place(basis)
        if place < 0:
            return OPTIMAL, updates
        bound = min(max(basis.values[place], basis.lower[place]), basis.upper[place])
        excess = basis.values[place] - bound
        weight = _find_inverse_row(tableau, updates, place, basis.inverse_row)
        _combine_rows(rows, factors, basis.inverse_row, variables.in_row)
        entering, flips = _ratio_test(variables, excess, candidates)
        if entering < 0:
            return STUCK, updates
        column = factors.updates[updates, : len(basis.values)]
        _clear(column)
        _add_column(columns, factors.rank, entering, 1.0, column)
        solve(factors, updates, column)
        if abs(column[place] - variables.in_row[entering]) > 1e-6 * abs(column[place]):
            return STUCK, updates
        if flips:
            _flip(tableau, updates, flips)
        solve(factors, updates, basis.inverse_row)
        _exchange(variables, basis, place, entering, column, bound, weight)
        variables.side[basis.variables[place]] = -1 if excess > 0 else 1
        variables.side[entering], basis.variables[place] = 0, entering
        factors.replaced[updates] = place
        updates += 1
    return PAUSED, updates


@inlined
def _clear(vector: Floats) -> None:
    for place in range(len(vector)):
        vector[place] = 0


@inlined
def _add_column(columns: Sparse, rank: Ints, variable: int, factor: float, vector: Floats) -> None:
    for entry in range(columns.starts[variable], columns.starts[variable + 1]):
        vector[rank[0, columns.places[entry]]] += factor * columns.values[entry]


@step
def _find_inverse_row(tableau: Tableau, updates: int, place: int, row: Floats) -> float:
    """Gives its squared length."""
    _clear(row)
    row[place], tableau.candidates[0] = 1, place
    solve_transposed(tableau.factors, updates, row, tableau.candidates, 1)
    total = 0.0
    for value in row:
        total += value * value
    return total


@step
def _combine_rows(rows: Sparse, factors: Factors, multiples: Floats, total: Floats) -> None:
    _clear(total)
    for place in range(len(multiples)):
        if abs(multiples[place]) > TINY:
            add_line(rows, factors.order[0, place], multiples[place], total)


@inlined
def _leaving_place(basis: Basis) -> int:
    best, steepest = -1, 0.0
    for place in range(len(basis.values)):
        value = basis.values[place]
        excess = max(value - basis.upper[place], basis.lower[place] - value)
        if (excess * excess > steepest * basis.weights[place]) & (excess > _FEASIBLE):
            best, steepest = place, excess * excess / basis.weights[place]
    return best


@inlined
def _ratio_test(variables: Variables, excess: float, candidates: Ints) -> tuple[int, int]:
    """The variable to enter, and how many of `candidates` flip to their other bound before it."""
    _, lower, upper, side, _, _, reduced, in_row = variables
    count, way = 0, 1.0 if excess > 0 else -1.0
    for variable in range(len(side)):
        candidates[np.uint64(count)] = variable
        blocks = way * side[variable] * in_row[variable] > _LEAST_PIVOT
        count += blocks & (lower[variable] < upper[variable])
    slope, flips = abs(excess), 0
    while flips < count:
        reach = np.inf
        for variable in candidates[flips:count]:
            room = max(0.0, reduced[variable] * side[variable] + _TIED)
            reach = min(reach, room / abs(in_row[variable]))
        passed, entering, largest = flips, -1, 0.0
        for place in range(flips, count):
            variable = candidates[place]
            size = abs(in_row[variable])
            if reduced[variable] * side[variable] / size <= reach:
                candidates[place], candidates[passed] = candidates[passed], variable
                passed += 1
                slope -= size * (upper[variable] - lower[variable])
                if size > largest:
                    entering, largest = variable, size
        if slope <= _FEASIBLE or entering < 0:
            return entering, flips
        flips = passed
    return -1, 0


@inlined
def _flip(tableau: Tableau, updates: int, flips: int) -> None:
    _, columns, factors, variables, basis, candidates = tableau
    _clear(basis.scratch)
    for variable in candidates[:flips]:
        change = variables.side[variable] * (variables.upper[variable] - variables.lower[variable])
        variables.values[variable] += change
        variables.side[variable] *= -1
        _add_column(columns, factors.rank, variable, change, basis.scratch)
    solve(factors, updates, basis.scratch)
    for place in range(len(basis.values)):
        basis.values[place] -= basis.scratch[place]


@inlined
def _exchange(
    variables: Variables,
    basis: Basis,
    place: int,
    entering: int,
    column: Floats,
    bound: float,
    weight: float,
) -> None:
    """`basis.inverse_row` has been multiplied by the inverse once more."""
    reduced, inverse = variables.reduced_costs, 1 / column[place]
    dual_step = (
        reduced[entering] * inverse if reduced[entering] * variables.side[entering] > 0 else 0
    )
    for variable in range(len(reduced)):
        reduced[variable] -= dual_step * variables.in_row[variable]
    reduced[basis.variables[place]] = -dual_step
    primal_step = (basis.values[place] - bound) * inverse
    for other in range(len(column)):
        basis.values[other] -= primal_step * column[other]
        ratio = column[other] * inverse
        change = ratio * (ratio * weight - 2 * basis.inverse_row[other])
        basis.weights[other] = max(basis.weights[other] + change, 1e-4)
    variables.values[basis.variables[place]] = bound
    basis.values[place] = variables.values[entering] + primal_step
    basis.lower[place], basis.upper[place] = variables.lower[entering], variables.upper[entering]
    basis.weights[place] = weight * inverse * inverse
