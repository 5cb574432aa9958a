import sys
from types import ModuleType

import pytest

from botbench import InputError
from botbench.planning.plugins import PrivateModules, split_options
from botbench.planning.registry import describe, resolve

MINE = """
class Mine:
    kinds = {"tour"}
    def __init__(self, depth=1):
        self.version = f"depth {depth}"
    def solve(self, problem, deadline, seed): ...
class Empty: ...
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    """A file that is loaded here, and not in a worker, leaves its folder on the path."""
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    ("name", "base", "options"),
    [
        ("labels", "labels", {}),
        ("a[n=2, x=0.5,on=True,s=hff]", "a", {"n": 2, "x": 0.5, "on": True, "s": "hff"}),
        ("a[search=f(g(),w=[1,2])]", "a", {"search": "f(g(),w=[1,2])"}),
        ("runs [2]/my.py:A[n=1]", "runs [2]/my.py:A", {"n": 1}),
    ],
)
def test_options(name, base, options):
    assert split_options(name) == (base, options)


def test_a_file_takes_options(tmp_path):
    (tmp_path / "my.py").write_text(MINE)
    info = describe(resolve(f"{tmp_path}/my.py:Mine[depth=3]"))
    assert (info.version, info.kinds, info.options) == ("depth 3", ("tour",), ("depth",))


def test_a_missing_import_is_unavailable(tmp_path):
    (tmp_path / "my.py").write_text("import no_such_backend\n" + MINE)
    assert "no_such_backend" in describe(resolve(f"{tmp_path}/my.py:Mine")).unavailable


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lables", "did you mean labels"),
        ("my.py", "name the class"),
        ("my.py:Mien", "did you mean Mine"),
        ("my.py:Mine[deep=1]", "its options: depth"),
        ("my.py:Mine[depth]", "give each option once"),
        ("my.py:Empty", "a solver needs"),
        ("gone.py:Mine", "gone.py: No such file"),
        ("broken.py:Mine", r"broken\.py, line 1"),
    ],
)
def test_bad_names(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("class (")
    with pytest.raises(InputError, match=cause):
        describe(resolve(name))


@pytest.mark.parametrize("name", ["made_up", "made_up.classes"])
def test_a_library_whose_module_makes_up_attributes_stays_shared(name, tmp_path, monkeypatch):
    class MadeUp(ModuleType):
        def __getattr__(self, attribute):
            return object()

    with PrivateModules(tmp_path):
        monkeypatch.setitem(sys.modules, name, MadeUp(name))
    assert name in sys.modules
