"""A ground task in version 3 of the format that Fast Downward's translator hands to its search."""

from collections.abc import Iterator

from botbench.pddl.ground import GroundTask, Operator

_ANY_VALUE = -1


def sas_text(task: GroundTask, action_costs: bool = True) -> str:
    return "\n".join(_lines(task, action_costs)) + "\n"


def _lines(task: GroundTask, action_costs: bool) -> Iterator[str]:
    codes = [{value: code for code, value in enumerate(domain)} for domain in task.domains]
    yield f"begin_version\n3\nend_version\nbegin_metric\n{action_costs:d}\nend_metric\n{len(codes)}"
    for variable, domain in enumerate(task.domains):
        names = [f"Atom var{variable}({value})" for value in domain]
        # The translator never writes a variable with one value, so searches do not expect it.
        names += ["<none of those>"] * (len(names) == 1)
        yield from (f"begin_variable\nvar{variable}\n-1\n{len(names)}", *names, "end_variable")
    yield "0\nbegin_state"  # No mutex groups come before the state.
    yield from (str(codes[variable][value]) for variable, value in task.start.items())
    yield f"end_state\nbegin_goal\n{len(task.goal)}"
    yield from (f"{variable} {codes[variable][value]}" for variable, value in task.goal.items())
    yield f"end_goal\n{len(task.operators)}"
    yield from (_operator(operator, codes) for operator in task.operators)
    yield "0"  # No axioms.


def _operator(operator: Operator, codes: list[dict[int, int]]) -> str:
    needs = {variable: codes[variable][value] for variable, value in operator.needs.items()}
    effects = [
        f"0 {variable} {needs.pop(variable, _ANY_VALUE)} {codes[variable][value]}\n"
        for variable, value in operator.sets.items()
    ]
    unchanged = "".join(f"{variable} {code}\n" for variable, code in needs.items())
    return (
        f"begin_operator\n{operator.name}\n{len(needs)}\n{unchanged}"
        f"{len(effects)}\n{''.join(effects)}{operator.cost}\nend_operator"
    )
