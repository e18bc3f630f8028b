"""Data that is written once and read in order, and that lies on disk if there is much of it.

Unlike the files of `bitext.runtime.spooling`, it outlives a job's temporary folder. So a result can
stay on disk for as long as its caller holds it.
"""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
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
        self.temp_dir, folder = temp_dir, None if temp_dir is None else str(temp_dir)
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._bounds, self._reading = [0], threading.Lock()
        for item in items:
            self.append(item)

    @property
    def nbytes(self) -> int:
        return self._bounds[-1]

    def append(self, item: Item) -> None:
        """Add an item. None may have been read yet."""
        try:
            pickle.dump(item, self._file, protocol=5)
            self._file.flush()
        except OSError as error:
            cause = f"cannot write a temporary file: {error.strerror or error}"
            raise UserError(f"{cause}. Name another folder with --temp-dir") from error
        self._bounds.append(self._file.tell())

    def __iter__(self) -> Iterator[Item]:
        return map(self._read, self._bounds[:-1])

    def _read(self, start: int) -> Item:
        with self._reading:
            self._file.seek(start)
            return pickle.load(self._file)


class RereadableLines(Collection[str]):
    """Lines that can be read any number of times.

    Attributes:
        texts: The lines in blocks, each of them one string in which every line has its line feed.
    """

    def __init__(self, blocks: Iterable[list[str]], temp_dir: PathLike | None = None) -> None:
        self.texts, self.temp_dir, self._length = SpooledItems[str]((), temp_dir), temp_dir, 0
        for lines in blocks:
            self.extend(lines)

    @property
    def nbytes(self) -> int:
        """About how large a file of these lines would be. The aligner sizes its work by this."""
        return self.texts.nbytes

    def extend(self, lines: list[str]) -> None:
        self._length += len(lines)
        self.texts.append("\n".join([*lines, ""]))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(text.split("\n")[:-1] for text in self.texts)

    def __contains__(self, line: object) -> bool:
        return any(line == own for own in self)
