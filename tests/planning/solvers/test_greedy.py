from botbench import Deadline, generate, load_problem
from botbench.planning.result import judge
from botbench.planning.solvers.greedy import Greedy
from tests.core.problems import corridor
from tests.planning.solvers.exhaustive import cheapest_cost, tangled_problem, tempting_problem


def solve(problem, deadline=None):
    return judge(problem, Greedy().solve(problem, deadline or Deadline(), 0))


def test_its_plans_are_valid_and_it_claims_no_proof():
    statuses = set()
    for seed in range(100):
        for problem in (tangled_problem(seed), tempting_problem(seed)):
            result = solve(problem)
            statuses.add(result.status)
            assert result.cost is None or result.cost >= cheapest_cost(problem)
    assert statuses == {"feasible", "gave_up"}


def test_it_finds_the_optimum_on_water():
    level = generate("water", {"Detours": 32})
    result = solve(load_problem(level))
    assert (result.cost, result.detours) == (level.certificate.cost, 32)


def test_it_stops_at_a_work_limit():
    assert solve(corridor(), Deadline(work=1)).status == "timeout"
