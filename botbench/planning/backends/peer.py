"""What a third-party solver tells the harness about itself."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from botbench.planning.protocol import Scope


class Peer:
    package: str
    """The name to give to pip. With underscores it is the name to import."""
    scope = Scope.GENERAL

    @property
    def version(self) -> str:
        return version(self.package)

    def unavailable(self) -> str | None:
        if self.folder() is None:
            return f"{self.package} is not installed: pip install {self.package}"
        return None

    def folder(self) -> Path | None:
        """Where the package is. It is not imported, which would take a second for some."""
        spec = find_spec(self.package.replace("-", "_"))
        return Path(spec.origin).parent if spec and spec.origin else None
