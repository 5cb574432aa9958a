"""Plans as JSON, and as the lists of numbers that other tools write. A file may hold several."""

import re
import reprlib
from typing import Any

from botbench.core.errors import InputError
from botbench.core.tour import TourProblem
from botbench.formats.documents import parse_json

_JSON_START = re.compile(r"\s*+(\{|\[\s*+[][\"])")
_NEXT_OBJECT = re.compile(r"(?<=\})[ \r]*+\n(?=\{)")
_TOUR_SECTION = re.compile(r"^[ \t]*+TOUR_SECTION[ \t]*+:?", re.IGNORECASE | re.MULTILINE)
_BETWEEN_NUMBERS = re.compile(r"(?:[\s,;()[\]\"]|->)++")


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def plans_from_json(text: str) -> list[Any]:
    """A bare list, or objects with a `plan`, such as the lines of `botbench solve --json`."""
    documents = [parse_json(part.encode()) for part in _NEXT_OBJECT.split(text)]
    plans = [each.get("plan") if isinstance(each, dict) else each for each in documents]
    if not any(isinstance(plan, list) for plan in plans):
        raise InputError('expected a list of steps, or an object with one under "plan"')
    return [plan for plan in plans if plan is not None]


def schedules_from_text(_: object, text: str) -> list[list[int]]:
    return [_numbers(text, "medkit")]


def tours_from_text(problem: TourProblem, text: str) -> list[list[int]]:
    """The cities' names or numbers, or a TSPLIB tour file, in which -1 ends each tour."""
    text = "\n".join(text.splitlines())
    if tour := _by_name(problem, text):
        return [_from_zero(problem, tour)]
    section = _TOUR_SECTION.search(text)
    if not section:
        return [_from_zero(problem, _without_counts(_numbers(text, "city"), problem))]
    body = re.split(r"(?im)^\s*EOF\b|\bEOF\s*$", text[section.end() :])[0]
    tours: list[list[int]] = [[]]
    for city in _numbers(body, "city", 1 + text.count("\n", 0, section.end())):
        if city == -1:
            tours.append([])
        else:
            tours[-1].append(city)
    return [_from_zero(problem, tour, usual_first=1) for tour in tours if tour] or [[]]


def _numbers(text: str, noun: str, first_line: int = 1) -> list[int]:
    numbers = []
    for line_number, line in enumerate(text.splitlines(), first_line):
        for word in filter(None, _BETWEEN_NUMBERS.split(line.partition("#")[0])):
            # NumPy saves whole numbers as 1.000e+00.
            if not re.fullmatch(r"-?\d[\d.]*(e[-+]\d+)?", word) or not _is_whole(word):
                found = reprlib.repr(word)
                raise InputError(f"line {line_number}: {found} is not the number of a {noun}")
            numbers.append(int(float(word)))
    return numbers


def _is_whole(word: str) -> bool:
    return word.count(".") <= 1 and float(word).is_integer()


def _by_name(problem: TourProblem, text: str) -> list[int] | None:
    cities = {name: city for city, name in enumerate(problem.names) if not name.isdecimal()}
    for separators in (r"\n", r"[\n\t,;]|->", r"\s"):
        words = [word.strip() for word in re.split(separators, text) if word.strip()]
        if cities and all(word in cities for word in words):
            return [cities[word] for word in words]
    return None


def _without_counts(numbers: list[int], problem: TourProblem) -> list[int]:
    """Concorde starts with the number of cities. Its `linkern` lists from, to and length."""
    size = len(problem.distances)
    if len(numbers) == size + 1 and numbers[0] == size:
        return numbers[1:]
    if len(numbers) == 3 * size + 2 and numbers[:2] == [size, size]:
        origins, targets = numbers[2::3], numbers[3::3]
        if targets == origins[1:] + origins[:1]:
            return origins
    return numbers


def _from_zero(problem: TourProblem, tour: list[int], usual_first: int = 0) -> list[int]:
    """A whole tour shows how its cities are numbered. It may end where it began."""
    size = len(problem.distances)
    if len(tour) == size + 1 and tour[0] == tour[-1]:
        tour = tour[:-1]
    if sorted(tour) == list(range(size)):
        return tour
    labels = {name: city for city, name in enumerate(problem.names)}
    if labels and all(str(city) in labels for city in tour):
        return [labels[str(city)] for city in tour]
    first = 0 if 0 in tour else 1 if size in tour else usual_first
    return [city - first for city in tour]
