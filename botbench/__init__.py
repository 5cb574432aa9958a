"""A planning core for game bots, and the benchmark that compares its solvers.

`__init__.pyi` lists the public names. They load on first use, so that a command pays only for the
libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
