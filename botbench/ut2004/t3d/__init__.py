"""Levels as T3D text, which UnrealEd imports."""

from botbench.core.level import Level
from botbench.formats.files import AnyPath, replacing
from botbench.ut2004.actors import STOCK_VARIANTS
from botbench.ut2004.t3d.objects import level_objects
from botbench.ut2004.t3d.template import Library


def export_t3d(level: Level, path: AnyPath, templates: AnyPath | None = None) -> None:
    """Write the level. `templates` is a folder whose objects change or add to the built-in ones."""
    library = Library(templates, [*STOCK_VARIANTS, *sorted({item.variant for item in level.items})])
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\r\n") as file:
        file.write("Begin Map\n")
        for kind, values in level_objects(level):
            file.write("\n".join([*library.render(kind, values), ""]))
        file.write("Begin Surface\nEnd Surface\nEnd Map\n")
