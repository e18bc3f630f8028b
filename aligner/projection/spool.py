"""Data that is written once and read in order, and that lies on disk if there is much of it."""

import pickle
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise
from typing import Generic, TypeVar

from bitext.errors import UserError
from bitext.text.lines import PathLike

Item = TypeVar("Item")

_BYTES_IN_MEMORY = 2_000_000


class SpooledItems(Generic[Item]):
    """A few large items, in a file that has no name and goes when the spool does.

    Each reading gives new copies of the items.
    """

    def __init__(self, items: Iterable[Item], temp_dir: PathLike | None = None) -> None:
        folder = None if temp_dir is None else str(temp_dir)
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._bounds = [0]
        for item in items:
            try:
                self._bounds.append(self._bounds[-1] + self._file.write(pickle.dumps(item)))
            except OSError as error:
                raise UserError(
                    f"cannot write a temporary file: {error.strerror or error}. "
                    "Name another folder with --temp-dir"
                ) from error

    def __iter__(self) -> Iterator[Item]:
        for start, end in pairwise(self._bounds):
            self._file.seek(start)
            yield pickle.loads(self._file.read(end - start))


class SpooledLines(Collection[str]):
    """Lines that can be read any number of times.

    Attributes:
        texts: The lines in blocks, each of them one string in which every line has its line feed.
    """

    def __init__(self, blocks: Iterable[list[str]], temp_dir: PathLike | None = None) -> None:
        self._length = 0
        self.texts = SpooledItems(map(self._joined, blocks), temp_dir)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(text.split("\n")[:-1] for text in self.texts)

    def __contains__(self, line: object) -> bool:
        return any(line == own for own in self)

    def _joined(self, lines: list[str]) -> str:
        self._length += len(lines)
        return "\n".join([*lines, ""])
