"""Templates, with `%name%` placeholders and `%begin x%` lists, and the library that holds them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.formats.files import AnyPath, read_text

Values = Mapping[str, Any]
"""By lower-case name: text, a number, a truth value, or a list of more values."""

_DIRECTIVE = re.compile(r"\s*%(begin|end|at)\s+(\w+)\s*%\s*", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"%(\w*)%")
_BRACKET = re.compile(r"\s*(begin|end)\s+(\w+)", re.IGNORECASE)
BUILT_IN = Path(__file__).parent / "templates"
MAX_TEMPLATE_BYTES = 2**20
_OBJECT_NAME = re.compile(r"[A-Za-z](\w*[A-Za-z_])?", re.ASCII)


@dataclass
class Line:
    number: int
    pieces: list[str]
    """Text and placeholders in turn."""


@dataclass
class Repeat:
    number: int
    name: str
    body: list["Line | Repeat"] = field(default_factory=list)


class Template:
    """One kind of object. `anchor` names the kind beside which an added object is placed."""

    def __init__(self, text: str, source: object) -> None:
        self.source = source
        self.anchor: str | None = None
        lines = list(enumerate(text.rstrip().splitlines(), 1))
        self._body = self._parse(lines)
        self._check_sections(lines)

    def render(self, values: Values) -> Iterator[str]:
        """The object's lines. Inside a list, the values around it stay in reach."""
        return self._render(self._body, values, values)

    def _parse(self, lines: list[tuple[int, str]]) -> list[Line | Repeat]:
        open_lists = [Repeat(0, "")]
        for number, text in lines:
            inner = open_lists[-1]
            directive = _DIRECTIVE.fullmatch(text)
            if not directive:
                inner.body.append(self._line(number, text))
                continue
            word, name = directive[1].lower(), directive[2]
            if word == "at" and self.anchor:
                raise self._fault(number, "a template has only one %at ...% line")
            if word == "at":
                self.anchor = name
            elif word == "begin":
                open_lists.append(Repeat(number, name.lower()))
                inner.body.append(open_lists[-1])
            elif name.lower() == inner.name:
                open_lists.pop()
            else:
                raise self._fault(number, f"%end {name}% does not match the last %begin ...%")
        if len(open_lists) > 1:
            inner = open_lists[-1]
            raise self._fault(inner.number, f"%begin {inner.name}% has no %end {inner.name}%")
        return open_lists[0].body

    def _line(self, number: int, text: str) -> Line:
        pieces = _PLACEHOLDER.split(text.rstrip())
        if any("%" in piece for piece in pieces[::2]):
            raise self._fault(number, "a lone %; write %name% for a value or %% for the sign")
        pieces[1::2] = [name.lower() for name in pieces[1::2]]
        return Line(number, pieces)

    def _check_sections(self, lines: list[tuple[int, str]]) -> None:
        """An object that is cut off would swallow the next one in the exported file."""
        open_sections: list[tuple[int, str]] = []
        for number, text in lines:
            if not (bracket := _BRACKET.match(text)):
                continue
            word, section = bracket[1].lower(), bracket[2].title()
            if word == "begin":
                open_sections.append((number, section))
            elif not open_sections or open_sections.pop()[1] != section:
                raise self._fault(number, f"End {section} does not match the last Begin")
            if (word, section) == ("begin", "Actor") and "%name%" not in text.lower():
                raise self._fault(number, "an actor needs Name=%name%, so that names are unique")
        for number, section in open_sections:
            raise self._fault(number, f"Begin {section} has no End {section}")

    def _render(self, body: list[Line | Repeat], values: Values, row: Values) -> Iterator[str]:
        for part in body:
            if isinstance(part, Line):
                yield self._fill(part, values)
                continue
            rows = row.get(part.name)
            if not isinstance(rows, list):
                raise self._unknown(part.number, "list", part.name, row)
            for index, inner in enumerate(rows):
                yield from self._render(part.body, {**values, "index": index, **inner}, inner)

    def _fill(self, line: Line, values: Values) -> str:
        pieces = line.pieces.copy()
        for place in range(1, len(pieces), 2):
            value = values.get(pieces[place]) if pieces[place] else "%"
            if value is None or isinstance(value, list):
                raise self._unknown(line.number, "value", pieces[place], values)
            pieces[place] = f"{value + 0.0:.6f}" if isinstance(value, float) else str(value)
        return "".join(pieces)

    def _unknown(self, number: int, what: str, name: str, values: Values) -> InputError:
        known = [key for key in values if isinstance(values[key], list) == (what == "list")]
        hint = f"; {did_you_mean(name, known)}" if known else ""
        return self._fault(number, f"there is no {what} called {name} here{hint}")

    def _fault(self, number: int, cause: str) -> InputError:
        return InputError(f"{self.source}, line {number}: {cause}")


# With no digit at its end, a name and a serial number cannot spell another object's name.


class Library:
    """Writes objects and numbers them. `variants` are item classes, such as LinkGun."""

    def __init__(self, folder: AnyPath | None = None, variants: Collection[str] = ()) -> None:
        self._templates = _read_folder(BUILT_IN)
        self._added: dict[str, list[tuple[str, Template]]] = {}
        self._serials: Counter[str] = Counter()
        kinds = [*(name for name, _ in self._templates.values()), *filter(None, variants)]
        if folder is not None:
            for name, template in _read_folder(Path(folder)).values():
                self._adopt(name, template, kinds)

    def render(self, kind: str, values: Values) -> Iterator[str]:
        """The lines of one object, and of each object that the user has placed beside it."""
        variant = str(values.get("variant", "")).lower()
        _, template = self._templates.get(variant) or self._templates[kind.lower()]
        beside = [
            pair for key in {kind.lower(): 0, variant: 0} for pair in self._added.get(key, ())
        ]
        yield from template.render({**self._names(kind), **values})
        for name, addition in beside:
            yield from addition.render({**values, **self._names(name)})

    def _names(self, kind: str) -> Values:
        name = f"{kind}{self._serials[kind]}"
        self._serials[kind] += 1
        return {"name": name, "model": f"{name}Model"}

    def _adopt(self, name: str, template: Template, kinds: list[str]) -> None:
        known = {kind.lower() for kind in kinds}
        if template.anchor is None and name.lower() in known:
            self._templates[name.lower()] = name, template
        elif template.anchor is None:
            raise InputError(
                f"{template.source}: a new object needs a line such as %at PlayerStart%; "
                f"to change a built-in one, {did_you_mean(name, kinds)}"
            )
        elif name.lower() in known:
            raise InputError(f"{template.source}: {name} is built in, so it takes no %at ...% line")
        elif template.anchor.lower() not in known:
            raise InputError(
                f"{template.source}: there is no object called {template.anchor}; "
                f"{did_you_mean(template.anchor, kinds)}"
            )
        else:
            self._added.setdefault(template.anchor.lower(), []).append((name, template))


def _read_folder(folder: Path) -> dict[str, tuple[str, Template]]:
    try:
        files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    templates: dict[str, tuple[str, Template]] = {}
    for file in files:
        # Notepad adds .txt to what it saves.
        name, _, suffix = file.name.partition(".")
        if suffix.lower() not in ("t3d", "t3d.txt"):
            continue
        if not _OBJECT_NAME.fullmatch(name):
            raise InputError(
                f"{file}: name a template with letters, digits and _, the last no digit"
            )
        if name.lower() in templates:
            raise InputError(f"{file}: the folder has two templates for {name}")
        templates[name.lower()] = name, Template(read_text(file, MAX_TEMPLATE_BYTES), file)
    if not templates:
        raise InputError(f"{folder}: no templates here; they are files such as Light.t3d")
    return templates
