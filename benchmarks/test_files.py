"""Reading large files, each in a process of its own, beside the standard library's parser."""

import json
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("resource")

MEASURE = """
import json, resource, sys, time
from botbench import InputError, load_problem
began = time.perf_counter()
try:
    {read}
except InputError:
    assert "junk" in sys.argv[1]
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def seconds_and_megabytes(path, read="load_problem(sys.argv[1])"):
    command = [sys.executable, "-c", MEASURE.format(read=read), path]
    return tuple(map(float, subprocess.check_output(command).split()))


@pytest.mark.parametrize("frame", ["%s", '{"format": 1, "kind": "detour", "edges": %s}'])
def test_junk(figure, tmp_path, frame):
    head, foot = frame.split("%s")
    with (tmp_path / "junk.json").open("w") as file:
        file.writelines([head, "[", *["{}," * 10**6] * 40, "{}]", foot])
    seconds, megabytes = seconds_and_megabytes(tmp_path / "junk.json")
    name = f"120 MB of [{{}},{{}},...] as {'edges' if head else 'a file'}"
    figure(f"{name}: refused in", seconds, "s", at_most=1)
    figure(f"{name}: peak memory", megabytes, "MB", at_most=400)


def test_valid_files(figure, tmp_path):
    numbers = np.random.default_rng(9000).integers(10**5, size=(2000, 2000))
    run = {"nodes": 10**5, "health": 9, "max_health": 9, "start": 0, "flag": 1, "home": 0}
    documents = {
        "2,000 cities": {"kind": "tour", "distances": numbers.tolist()},
        "1,000,000 edges": {"kind": "detour", "edges": numbers.reshape(-1, 4).tolist()} | run,
    }
    for name, document in documents.items():
        path = tmp_path / "problem.json"
        path.write_text(json.dumps({"format": 1} | document))
        figure(f"{name} in JSON: read and checked in", seconds_and_megabytes(path)[0], "s")
        alone = seconds_and_megabytes(path, "json.load(open(sys.argv[1]))")[0]
        figure(f"{name} in JSON: json.load alone", alone, "s")
    np.savetxt(tmp_path / "m.csv", numbers, "%d", ",")
    figure("2,000 cities in CSV: read in", seconds_and_megabytes(tmp_path / "m.csv")[0], "s")
