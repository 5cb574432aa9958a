"""A detour problem as `domain.pddl` and `problem.pddl`."""

import re
import zlib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain, islice
from pathlib import Path
from string import Template

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError, did_you_mean
from botbench.formats.files import AnyPath, read_text, replacing
from botbench.pddl.parts import (
    BACK,
    NOTHING,
    Edge,
    Pile,
    change_name,
    health_changes,
    health_levels,
    legs,
    piles,
    results,
    useful_edges,
)

ENCODINGS = ("numeric", "strips", "strips-unit")
"""The last has no action costs, so a planner's shortest plan need not be the cheapest."""

_COSTS = {
    "cost_requirement": ":action-costs",
    "cost_functions": "(:functions (edge-cost ?edge - edge) - number (total-cost) - number)",
    "cost_effect": "(increase (total-cost) (edge-cost ?edge))",
}
_NO_COSTS = dict.fromkeys(_COSTS, "") | {"cost_functions": "; Every action costs the same."}
_CHECKSUM = "; Exported by botbench with the checksum "


def check_encoding(encoding: str) -> str:
    if encoding not in ENCODINGS:
        raise InputError(f"unknown encoding {encoding!r}; {did_you_mean(str(encoding), ENCODINGS)}")
    return encoding


def write_pddl(
    problem: DetourProblem, folder: AnyPath, encoding: str = "numeric"
) -> tuple[Path, Path]:
    """Write both files or neither, and return the paths of the domain and the problem."""
    check_encoding(encoding)
    paths = Path(folder, "domain.pddl"), Path(folder, "problem.pddl")
    for path in paths:
        _check_replaceable(path)
    texts = domain_text(encoding), problem_text(problem, encoding)
    with replacing(paths[0]) as domain_draft, replacing(paths[1]) as problem_draft:
        domain_draft.write_bytes(texts[0].encode())
        problem_draft.write_bytes(texts[1].encode())
    return paths


def _with_checksum(text: str) -> str:
    """The last line tells a file that we wrote, and that nobody has edited, from any other."""
    return f"{text}{_CHECKSUM}{zlib.crc32(text.encode()):08x}\n"


def _check_replaceable(path: Path) -> None:
    if path.is_file():
        text = read_text(path).replace("\r\n", "\n")
        if text and text != _with_checksum(text.rpartition(_CHECKSUM)[0]):
            raise InputError(
                f"{path}: this file is not an unedited export, and would be lost; "
                "move it away or choose another folder"
            )


def domain_text(encoding: str) -> str:
    """The same for every problem."""
    template = files("botbench.pddl") / f"{encoding.removesuffix('-unit')}.pddl"
    text = Template(template.read_text(encoding="utf-8")).substitute(
        _NO_COSTS if encoding == "strips-unit" else _COSTS
    )
    return _with_checksum(re.sub(r"\s++\)", ")", text))  # Close the gaps that empty parts leave.


def problem_text(problem: DetourProblem, encoding: str) -> str:
    edges, stock = useful_edges(problem), piles(problem)
    nodes = {problem.start, problem.flag, problem.home, *(pile.node for pile in stock)}
    nodes.update(node for edge in edges for node in (edge.origin, edge.target))
    objects = {
        "node": [f"n{node}" for node in sorted(nodes)],
        "edge": [f"e{edge.number}" for edge in edges],
        "medkit": [NOTHING, *(f"m{medkit}" for pile in stock for medkit in pile.medkits)],
    }
    goal = f"(at n{problem.home} {BACK})"
    if encoding == "numeric":
        facts = _numeric_health(problem, edges, stock)
    else:
        levels, changes = health_levels(problem), health_changes(problem)
        objects |= {"level": [f"h{n}" for n in levels], "change": list(map(change_name, changes))}
        facts = chain(_strips_health(problem, edges, stock), _table(levels, changes))
        goal += " (settled)"
    facts = chain(_map(problem, edges, stock), facts)
    metric = ""
    if encoding != "strips-unit":
        costs = (f"(= (edge-cost e{edge.number}) {edge.cost})" for edge in edges)
        facts = chain(facts, costs, ["(= (total-cost) 0)"])
        metric = "\n  (:metric minimize (total-cost))"
    declared = (f"{_rows(names, 16, 4)} - {kind}" for kind, names in objects.items() if names)
    return _with_checksum(
        "; nN, eN and mN are the problem's node, edge and medkit number N.\n"
        "(define (problem detours)\n"
        f"  (:domain detours-{encoding.removesuffix('-unit')})\n"
        f"  (:objects\n    {_rows(declared, 1, 4)})\n"
        f"  (:init\n    {_rows(facts, 1, 4)})\n"
        f"  (:goal (and {goal})){metric})\n"
    )


def _map(problem: DetourProblem, edges: list[Edge], stock: list[Pile]) -> Iterator[str]:
    yield f"(at n{problem.start} {legs(problem)[0]})"
    yield f"(flag-at n{problem.flag})"
    for edge in edges:
        yield f"(link e{edge.number} n{edge.origin} n{edge.target})"
    for pile in stock:
        for depth in range(len(pile.medkits)):
            yield f"(lies {pile.name(depth)} {pile.name(depth + 1)} n{pile.node})"
    for leg in legs(problem):
        tops = {pile.name(pile.taken if leg == legs(problem)[0] else 0) for pile in stock}
        # `nothing` is ready from the start, so that emptying a pile tells no equal states apart.
        yield from (f"(ready {top} {leg})" for top in sorted(tops | {NOTHING}))


def _numeric_health(problem: DetourProblem, edges: list[Edge], stock: list[Pile]) -> Iterator[str]:
    yield f"(= (health) {problem.health})"
    yield f"(= (max-health) {problem.max_health})"
    yield from (f"(= (damage e{edge.number}) {edge.damage})" for edge in edges)
    # Some tools refuse a function that has gaps.
    yield f"(= (heal {NOTHING}) 0)"
    yield from (f"(= (heal m{medkit}) {pile.heal})" for pile in stock for medkit in pile.medkits)


def _strips_health(problem: DetourProblem, edges: list[Edge], stock: list[Pile]) -> Iterator[str]:
    yield f"(health h{problem.health})"
    yield "(settled)"
    for edge in edges:
        name = f"e{edge.number}"
        yield (
            f"(damage {name} {change_name(-edge.damage)})" if edge.damage else f"(harmless {name})"
        )
    for pile in stock:
        yield from (f"(heal m{medkit} {change_name(pile.heal)})" for medkit in pile.medkits)


def _table(levels: range, changes: list[int]) -> Iterator[str]:
    for change in changes:
        name = change_name(change)
        yield from (f"(result h{old} {name} h{new})" for old, new in results(levels, change))


def _rows(words: Iterable[str], per_row: int, indent: int) -> str:
    rest = iter(words)
    return f"\n{' ' * indent}".join(iter(lambda: " ".join(islice(rest, per_row)), ""))
