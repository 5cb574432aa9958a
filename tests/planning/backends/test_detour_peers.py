"""Third-party detour solvers against exhaustive search. They run in this process, for speed."""

import pytest

from botbench import Deadline, InputError
from botbench.planning.backends import enhsp, peer
from botbench.planning.registry import build, describe, resolve
from botbench.planning.result import judge
from tests.core.problems import corridor
from tests.planning.solvers.exhaustive import cheapest_cost, tangled_problem, tempting_problem

# Each solver, with as many seeds as its start-up time allows.
SEEDS = {
    "cp-sat": 40,
    "didppy": 150,
    "didppy[search=cabs]": 60,
    "lama-first": 3,
    "lmcut": 4,
    "pyperplan": 12,
    "pyperplan[search=bfs]": 10,
    "fast-downward": 15,
    "fast-downward-opt": 15,
    "symk": 2,
    "enhsp": 1,
    "enhsp-opt": 2,
    "enhsp-opt[encoding=strips]": 1,
    "up:enhsp-opt": 1,
    "up:fast-downward-opt": 2,
}


def solve(name, problem, seconds=120):
    solver, info = build(resolve(name))
    if info.unavailable:
        pytest.skip(info.unavailable)
    return judge(problem, solver.solve(problem, Deadline(seconds), 0))


def two_ways(first, second):
    """From the flag, two parallel edges lead home."""
    return corridor(flag=0, home=1, edges=[[0, 1, first, 1], [0, 1, second, 2]], medkits=[])


@pytest.mark.parametrize("name", SEEDS)
def test_agrees_with_exhaustive_search(name):
    proves = describe(resolve(name)).proves_optimality
    for seed in range(SEEDS[name]):
        for problem in (tangled_problem(seed), tempting_problem(seed)):
            cheapest, result = cheapest_cost(problem), solve(name, problem)
            if cheapest is None:
                assert result.status == "unsolvable", seed
            elif proves:
                assert (result.status, result.cost) == ("optimal", cheapest), seed
            else:
                assert result.status == "feasible", seed


@pytest.mark.parametrize(
    "name", ["fast-downward-opt", "lmcut", "symk", "enhsp-opt", "up:enhsp-opt"]
)
def test_costs_beyond_a_planners_numbers_give_a_plan_but_no_proof(name):
    assert solve(name, two_ways(10**12, 10**12 - 1)).status == "feasible"


@pytest.mark.parametrize("name", ["fast-downward-opt", "symk"])
def test_a_sum_that_overflows_is_not_taken_for_a_dead_end(name):
    edges = [[node, node + 1, 2**26 - node, 0] for node in range(70)]
    assert solve(name, corridor(flag=0, home=70, edges=edges, medkits=[]), 20).status == "feasible"


@pytest.mark.parametrize("name", ["cp-sat", "didppy"])
def test_a_model_tells_large_costs_apart(name):
    result = solve(name, two_ways(10**12, 10**12 - 1))
    assert (result.status, result.cost) == ("optimal", 10**12 - 1)


@pytest.mark.parametrize(
    "name", ["fast-downward-opt[encoding=strips-unit]", "fast-downward-opt[search=astar(ff())]"]
)
def test_no_proof_is_claimed_without_costs_or_for_an_unknown_search(name):
    assert solve(name, corridor()).status == "feasible"


@pytest.mark.parametrize(
    "name", ["pyperplan[search=ehs]", "fast-downward[search=eager_greedy([cg()])]"]
)
def test_an_incomplete_search_gives_up(name):
    assert solve(name, corridor(medkits=[])).status == "gave_up"


@pytest.mark.parametrize("name", ["pyperplan", "fast-downward", "lama-first", "up:fast-downward"])
def test_strips_planners_do_not_support_numbers(name):
    assert solve(f"{name}[encoding=numeric]", corridor()).status == "unsupported"


@pytest.mark.parametrize("name", ["pyperplan", "enhsp", "cp-sat", "lama-first"])
def test_no_time_is_a_timeout(name):
    assert solve(name, corridor(), seconds=0).status == "timeout"


@pytest.mark.parametrize("name", ["pyperplan", "fast-downward", "enhsp", "cp-sat", "didppy"])
def test_encoding_and_search_are_reported_apart(name):
    assert solve(name, corridor()).stats.keys() >= {
        "encode_seconds",
        "search_seconds",
        "expansions",
    }


@pytest.mark.parametrize(
    ("name", "package"),
    [("symk", "up-symk"), ("enhsp", "up-enhsp"), ("fast-downward", "up-fast-downward")],
)
def test_a_missing_backend_says_what_to_install(monkeypatch, name, package):
    monkeypatch.setattr(peer, "find_spec", lambda _: None)
    assert describe(resolve(name)).unavailable.endswith(f"pip install {package}")


@pytest.mark.parametrize("name", ["enhsp", "up:enhsp"])
def test_missing_java_is_unavailable(monkeypatch, tmp_path, name):
    pytest.importorskip("up_enhsp")
    monkeypatch.setenv("PATH", str(tmp_path))
    enhsp.missing_java.cache_clear()
    reason = describe(resolve(name)).unavailable
    enhsp.missing_java.cache_clear()
    assert "needs Java" in reason


def test_java_options_of_the_user_are_no_obstacle(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")
    assert solve("enhsp", corridor()).status == "feasible"


def test_an_engine_that_fails_to_import_is_not_called_missing(monkeypatch, tmp_path):
    (tmp_path / "up_fmap.py").write_text("import a_library_that_is_missing")
    monkeypatch.syspath_prepend(tmp_path)
    reason = describe(resolve("up:fmap")).unavailable
    assert "is installed, but" in reason
    assert "a_library_that_is_missing" in reason


DOCUMENTED = [
    *(f"pyperplan[search={name}]" for name in ("gbf", "astar", "wastar", "bfs", "ehs")),
    *(f"pyperplan[heuristic={name}]" for name in ("hff", "hadd", "hmax", "hsa", "lmcut")),
    *(f"pyperplan[heuristic={name}]" for name in ("landmark", "blind")),
    *(
        f"{name}[encoding={encoding}]"
        for name in ("pyperplan", "fast-downward", "lmcut", "symk", "enhsp", "up:enhsp")
        for encoding in ("strips", "strips-unit")
    ),
    "fast-downward[search=astar(lmcut())]",
    "fast-downward[search=iterated([eager_greedy([ff()]), astar(blind())])]",
    "symk[search=sym_fw()]",
    "enhsp[search=-s gbfs -h hmrp]",
    "enhsp[search=-s WAStar -h hadd -anytime]",
    "up:enhsp[params=-s gbfs -h hmrp]",
    "up:symk",
    "up:tamer",
]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_every_documented_option_finds_a_plan(name):
    assert solve(name, corridor()).cost >= 4 * 768


def test_only_planners_on_the_exported_files_are_called_general():
    names = ["lama-first", "lmcut", "enhsp", "fast-downward", "symk", "pyperplan", "cp-sat"]
    assert [describe(resolve(name)).scope for name in names] == 3 * ["general"] + 4 * ["tuned"]


def test_up_names_its_engines():
    assert "up:" in describe(resolve("up")).unavailable
    assert describe(resolve("up:fmap")).unavailable.endswith("pip install up-fmap")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("up:enshp", "did you mean enhsp"),
        ("up:up_grounder", "not a planner"),
        ("pyperplan[heuristic=ff]", "did you mean hff"),
        ("pyperplan[search=bfs,heuristic=hadd]", "uses no heuristic"),
        ("symk[encoding=sas]", "unknown encoding"),
        ("lama-first[search=astar(ff())]", "its options: encoding"),
        ("didppy[search=cab]", "did you mean cabs"),
        ("enhsp[search=-s gbfs -h hmpr]", "no -h hmpr; did you mean hmrp"),
        ("enhsp[search=-s astar]", "no -s astar"),
        ("enhsp[search=-s gbfs hadd]", "no option hadd"),
        ("enhsp[search=-h]", "needs a value"),
        ("enhsp[search=-h hadd -h hmax]", "each option once"),
        ("enhsp[search=-planner opt-hmax -h hadd]", "in place of -h"),
        ("up:enhsp[params=-h hmpr]", "no -h hmpr"),
        ("up:enhsp-opt[params=-h hmax]", "no option params"),
    ],
)
def test_a_bad_option_is_bad_input(name, cause):
    with pytest.raises(InputError, match=cause):
        describe(resolve(name))
