import shutil
import subprocess
import sys
from pathlib import Path

from botbench.core import compiling

KERNEL = """
from botbench.core import setting
from botbench.core.compiling import cached

@cached()
def kernel():
    return setting.VALUE

print(kernel(), len(kernel.stats.cache_hits))
"""


def test_an_edit_to_an_imported_file_is_noticed(tmp_path):
    core = tmp_path / "botbench/core"
    core.mkdir(parents=True)
    (core.parent / "__init__.py").touch()
    shutil.copy(Path(compiling.__file__), core)
    (core / "kernel.py").write_text(KERNEL)

    def value_and_cache_hits(value):
        (core / "setting.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-B", "-m", "botbench.core.kernel"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert list(map(value_and_cache_hits, [1, 1, 2])) == [["1", "0"], ["1", "1"], ["2", "0"]]
