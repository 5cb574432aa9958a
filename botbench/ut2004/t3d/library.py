"""The object library: the built-in templates, and a user's folder laid over them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from botbench.core.errors import InputError, did_you_mean
from botbench.formats.files import AnyPath, read_text
from botbench.ut2004.t3d.template import Template, Values

BUILT_IN = Path(__file__).parent / "templates"
MAX_TEMPLATE_BYTES = 2**20
# With no digit at its end, a name and a serial number cannot spell another object's name.
_OBJECT_NAME = re.compile(r"[A-Za-z](\w*[A-Za-z_])?", re.ASCII)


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
