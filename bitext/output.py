"""Writing results so that a file is either whole or as it was before."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bitext.errors import UserError
from bitext.text import PathLike


def temporary_beside(path: Path) -> Path:
    """An unused name on the same file system as `path`, with the same suffix."""
    return path.with_name(f".partial-{os.urandom(4).hex()}{path.suffix}")


def check_output(path: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any work is done, an output that can't be written or is also an input."""
    if path is None or path == "-":
        return
    output = Path(path)
    if output.is_dir():
        raise UserError(f"cannot write {path}: it is a folder")
    if not output.resolve().parent.is_dir():
        raise UserError(f"cannot write {path}: its folder does not exist")
    if output.is_file() and any(i and Path(i).is_file() and output.samefile(i) for i in inputs):
        raise UserError(f"{path} is also an input. Choose another name for the output")


@contextmanager
def open_output(path: PathLike | None) -> Iterator[TextIO]:
    """A UTF-8 stream with LF line ends: standard output, or a file compressed as its name says."""
    if path is None or path == "-":
        sys.stdout.flush()
        stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="\n")
        try:
            yield stream
        finally:
            stream.detach()
        return
    try:
        with replacing(Path(path)) as destination:
            from xopen import xopen

            with xopen(destination, "wt", encoding="utf-8", newline="\n", threads=0) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from error


def write_lines(path: PathLike | None, lines: Iterable[str]) -> None:
    with open_output(path) as file:
        file.writelines(f"{line}\n" for line in lines)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be renamed over.
        yield path
        return
    path = path.resolve()
    partial = temporary_beside(path)
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
