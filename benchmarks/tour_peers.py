"""Concorde and LKH, which are for research use only and so are peers only if on the PATH."""

import shutil
import subprocess
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

CONCORDE, LKH = shutil.which("concorde"), shutil.which("LKH")
_GRACE = 0.1
"""Seconds for starting a program and reading its file."""


def concorde(problem, budget, file=None):
    """The seconds to a proof and the tour's length, or inf and None. `file` is a TSPLIB file."""
    size, matrix = len(problem.distances), _smallest_integers(problem.distances)
    directed = not np.array_equal(matrix, matrix.T)
    with TemporaryDirectory() as folder:
        file = file or _written(_doubled(matrix) if directed else matrix, Path(folder))
        command, began = [CONCORDE, "-s", "1", "-o", "tour", file], perf_counter()
        try:
            subprocess.run(
                command, cwd=folder, capture_output=True, timeout=budget + _GRACE, check=True
            )
        except subprocess.TimeoutExpired:
            return inf, None
        seconds = perf_counter() - began
        tour = [int(city) for city in Path(folder, "tour").read_text().split()[1:]]
    tour = [city for city in tour if city < size]
    return seconds, min(problem.length(tour), problem.length(tour[::-1]))


def lkh(problem, budget):
    """The seconds that it took and the tour's length. Its preprocessing is not on the budget."""
    with TemporaryDirectory() as folder:
        settings = {
            "PROBLEM_FILE": _written(_smallest_integers(problem.distances), Path(folder)),
            "TOUR_FILE": "tour",
            "RUNS": 1,
            "MAX_TRIALS": 10**6,
            "INITIAL_PERIOD": 100,
            "TIME_LIMIT": budget,
        }
        Path(folder, "settings").write_text("".join(f"{k} = {v}\n" for k, v in settings.items()))
        began = perf_counter()
        subprocess.run([LKH, "settings"], cwd=folder, input=b"", capture_output=True, check=True)
        seconds = perf_counter() - began
        cities = Path(folder, "tour").read_text().split("TOUR_SECTION")[1].split()[:-2]
    return seconds, problem.length([int(city) - 1 for city in cities])


def _smallest_integers(distances):
    """Tours keep their order, and the step between their lengths becomes 1, which helps a proof."""
    whole = distances.astype(np.int64)
    np.fill_diagonal(whole, 0)
    out, back = whole[:, :1], whole[:1]
    savings = out + back - whole
    np.fill_diagonal(savings, 0)
    step = max(1, np.gcd.reduce(savings, axis=None))
    return (whole + -out % step + -back % step) // step


def _doubled(matrix):
    """Jonker and Volgenant's symmetric problem, in which each city has a twin to arrive at."""
    size = len(matrix)
    toll = int(matrix.max()) * size
    across, within = matrix + toll, np.full((size, size), 3 * toll)
    np.fill_diagonal(across, 0)
    return np.block([[within, across], [across.T, within]])


def _written(matrix, folder):
    symmetric, file = np.array_equal(matrix, matrix.T), folder / "problem.tsp"
    header = (
        f"NAME: problem\nTYPE: {'TSP' if symmetric else 'ATSP'}\nDIMENSION: {len(matrix)}\n"
        "EDGE_WEIGHT_TYPE: EXPLICIT\n"
        f"EDGE_WEIGHT_FORMAT: {'UPPER_ROW' if symmetric else 'FULL_MATRIX'}\nEDGE_WEIGHT_SECTION\n"
    )
    rows = (row[city + 1 :] if symmetric else row for city, row in enumerate(matrix.tolist()))
    file.write_text(header + "\n".join(" ".join(map(str, row)) for row in rows) + "\nEOF\n")
    return file
