import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from botbench.core import compiling

KERNEL = """
from botbench.core import setting
from botbench.core.compiling import cached

@cached()
def kernel():
    return setting.VALUE

print(kernel(), len(kernel.stats.cache_hits))
"""

OVERRUN = """
import numpy
from botbench.core.compiling import kernel, step

@step
def item(array, index):
    return array[index]

@kernel
def beyond(array):
    return item(array, len(array))

try:
    print(beyond(numpy.arange(4)[:2]))
except IndexError:
    print("refused")
"""


@pytest.fixture
def core(tmp_path):
    core = tmp_path / "botbench/core"
    core.mkdir(parents=True)
    (core.parent / "__init__.py").touch()
    shutil.copy(Path(compiling.__file__), core)
    return core


def output(core, **environment):
    command = [sys.executable, "-B", "-m", "botbench.core.kernel"]
    environment = os.environ | environment
    return subprocess.check_output(command, cwd=core.parents[1], env=environment, text=True).split()


def test_an_edit_to_an_imported_file_is_noticed(core):
    (core / "kernel.py").write_text(KERNEL)

    def value_and_cache_hits(value):
        (core / "setting.py").write_text(f"VALUE = {value}")
        return output(core)

    assert list(map(value_and_cache_hits, [1, 1, 2])) == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_bounds_checks_raise_and_have_a_cache_of_their_own(core):
    (core / "kernel.py").write_text(OVERRUN)
    outputs = [output(core, NUMBA_BOUNDSCHECK=mode) for mode in "010"]
    assert outputs == [["2"], ["refused"], ["2"]]
