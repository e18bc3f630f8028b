"""The fingerprint that decides whether a job may go on from a killed run's work."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from itertools import islice
from numbers import Number
from pathlib import Path

from bitext.storage.digests import hash_file, hash_lines
from bitext.storage.locks import PARTIAL_PREFIX

_PACKAGES = ("aligner", "bitext", "fsa_translit", "neural", "smt")
_MOST_FILES_IN_A_LIST = 100  # A longer list of strings is text, and names no files.
_MOST_FILES_IN_A_FOLDER = 50_000


class _Unrepeatable(Exception):
    """An input can be read only once, so nothing shows that a later run has the same."""


def fingerprint(*job: object) -> str | None:
    """A digest of a job's settings and inputs, and of the installed code and models.

    Give it whole things, such as a dataclass of settings or all of a call's arguments, so that an
    option that is added later is covered too. It looks inside dataclasses, mappings and lists.
    Where a path or a string names a file or folder, the content counts as well as the name.

    The result is None if the job reads a pipe, an iterator or an object of an unknown kind.
    """
    try:
        return hash_lines(_describe([_installed_code(), *job], may_name_files=True))[:24]
    except (_Unrepeatable, OSError):  # The job itself will say what is wrong with a file.
        return None


def _describe(value: object, may_name_files: bool) -> Iterator[str]:
    """Lines that differ for any two values that could give different results."""
    if isinstance(value, os.PathLike) or (may_name_files and isinstance(value, str)):
        yield ascii(os.fspath(value))
        yield from _describe_file(os.fspath(value))
    elif value is None or isinstance(value, str | bytes | Number | Enum):
        yield ascii(value)
    elif is_dataclass(value):
        yield type(value).__name__
        yield from _describe(
            {f.name: getattr(value, f.name) for f in fields(value)}, may_name_files
        )
    elif isinstance(value, Mapping):
        yield f"mapping of {len(value)}"
        for key, item in value.items():
            yield from _describe(key, False)
            yield from _describe(item, may_name_files and len(value) <= _MOST_FILES_IN_A_LIST)
    elif isinstance(value, set | frozenset):
        yield from _describe(sorted(value, key=ascii), may_name_files)
    elif hasattr(value, "tolist"):  # An array, or a column of a data frame.
        yield from _describe(value.tolist(), False)
    elif isinstance(value, Collection):
        yield f"list of {len(value)}"
        for item in value:
            yield from _describe(item, may_name_files and len(value) <= _MOST_FILES_IN_A_LIST)
    else:
        raise _Unrepeatable


def _describe_file(name: str) -> Iterator[str]:
    # Unlike `Path`, these functions answer False for a line of text that is too long for a name.
    if os.path.isfile(name):  # noqa: PTH113
        yield hash_file(Path(name))
    elif os.path.isdir(name):  # noqa: PTH112
        # A line of text may happen to name a large folder, so the files there are not read.
        paths = list(islice(Path(name).rglob("*"), _MOST_FILES_IN_A_FOLDER + 1))
        if len(paths) > _MOST_FILES_IN_A_FOLDER:
            raise _Unrepeatable
        for path in sorted(filter(Path.is_file, paths)):
            if "__pycache__" not in path.parts and not path.name.startswith(PARTIAL_PREFIX):
                yield f"{ascii(str(path))} {path.stat().st_size} {path.stat().st_mtime_ns}"
    elif name == "-" or os.path.exists(name):  # noqa: PTH110
        raise _Unrepeatable


@cache
def _installed_code() -> str:
    """Sources, data files and manifests. A manifest holds the checksums of its model's arrays."""
    root = Path(__file__).parents[2]
    files = (
        Path(folder, name)
        for package in _PACKAGES
        for folder, _, names in os.walk(root / package)
        for name in names
        if name.endswith((".py", ".toml", ".json"))
    )
    return hash_lines(map(hash_file, sorted(files)))
