"""Names and models that are loaded when first used, so that commands start quickly."""

import re
import threading
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

Given = ParamSpec("Given")
Loaded = TypeVar("Loaded")

_EXPORT = re.compile(r"^    from (\S+) import (?:\(\s*)?(\w+) as \2", re.MULTILINE)


def lazy_names(
    package: str, file: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` of a package.

    Its `file` lists the names once, as imports for the type checker. lazy_loader does this too,
    but only for names from inside the package.
    """
    modules = {name: module for module, name in _EXPORT.findall(Path(file).read_text("utf-8"))}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        return getattr(import_module(modules[name]), name)

    return find, lambda: sorted(modules), sorted(modules)


def one_at_a_time(load: Callable[Given, Loaded]) -> Callable[Given, Loaded]:
    """Wrap a cached function, so that threads which ask together wait for one result."""
    lock = threading.RLock()

    @wraps(load)
    def locked(*arguments: Given.args, **options: Given.kwargs) -> Loaded:
        with lock:
            return load(*arguments, **options)

    return locked
