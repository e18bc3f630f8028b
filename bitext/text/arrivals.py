"""Reading a pipe in batches that are as large as its writer makes worth while."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

Block = TypeVar("Block")

# A writer is waited for only while it keeps up this rate, in characters a second, and never pauses
# for longer than this. So one line waits for a fraction of a millisecond.
_BULK_RATE = 1_000_000
_LONGEST_PAUSE = 0.1


def batches_as_they_arrive(
    blocks: Iterable[Block], size_of: Callable[[Block], int], most: int
) -> Iterator[list[Block]]:
    """Yield all the blocks that have arrived, up to about `most` characters of them at a time.

    A thread reads one batch ahead. If reading fails, the blocks before the fault come first.
    """
    reader = _Reader(blocks, size_of, most)
    try:
        while batch := reader.next_batch():
            yield batch
    finally:
        reader.stop()


class _Reader(Generic[Block]):
    def __init__(self, blocks: Iterable[Block], size_of: Callable[[Block], int], most: int) -> None:
        self._size_of, self._most = size_of, most
        self._queue: SimpleQueue[Block | BaseException] = SimpleQueue()
        self._room, self._waiting, self._stopped = threading.Condition(), 0, False
        # The pipe may stay open and silent, which must not keep the program from ending.
        threading.Thread(target=self._read, args=(blocks,), daemon=True).start()

    def next_batch(self) -> list[Block]:
        """An empty batch is the end."""
        batch: list[Block] = []
        item, started, size = self._queue.get(), time.monotonic(), 0
        while not isinstance(item, BaseException):
            batch.append(item)
            size += self._size_of(item)
            self._count(-self._size_of(item))
            patience = min(started + size / _BULK_RATE - time.monotonic(), _LONGEST_PAUSE)
            if size >= self._most:
                return batch
            try:
                item = self._queue.get(timeout=max(patience, 0))
            except Empty:
                return batch
        self._queue.put(item)
        if batch or isinstance(item, StopIteration):
            return batch
        raise item

    def stop(self) -> None:
        self._stopped = True
        self._count(0)

    def _count(self, change: int) -> None:
        with self._room:
            self._waiting += change
            self._room.notify()

    def _read(self, blocks: Iterable[Block]) -> None:
        try:
            for block in blocks:
                self._queue.put(block)
                with self._room:
                    self._waiting += self._size_of(block)
                    self._room.wait_for(lambda: self._stopped or self._waiting < self._most)
                if self._stopped:
                    return
            self._queue.put(StopIteration())
        except BaseException as error:
            self._queue.put(error)
