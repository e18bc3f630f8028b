"""The table of all word pairs in a corpus, kept in parts so that it is never all in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aligner.statistical.pairs import Keys, find, union
from bitext.shards import Workers
from bitext.spill import Store, Stored
from bitext.vocabulary import bounds_of, distinct

_TABLES_PER_PART = 4
_MOST_PARTS = 32  # Every part visits every table, so their number must not grow with the corpus.


@dataclass(frozen=True)
class PairTable:
    """Part p has the keys from `cuts[p]` up to `cuts[p + 1]`; their ids start at `firsts[p]`."""

    cuts: Keys
    firsts: NDArray[np.int64]
    stored: Sequence[Stored]

    @classmethod
    def of(
        cls, tables: Sequence[Stored], words: int, store: Store, workers: Workers
    ) -> "PairTable":
        """The union of tables whose source words are numbered below `words`, commonest first."""
        # Common words have many partners, so the early parts get fewer words.
        shares = np.linspace(0, 1, min(len(tables) // _TABLES_PER_PART, _MOST_PARTS) + 2) ** 3
        cuts = distinct((shares * (words + 1)).astype(np.int64)) << 32

        def merge(limits: tuple[int, int]) -> tuple[int, Stored]:
            whole = (table() for table in tables)
            keys = union(table[slice(*table.searchsorted(limits))] for table in whole)
            return len(keys), store(keys)

        sizes, stored = zip(*workers.map("pairing words", merge, list(pairwise(cuts))), strict=True)
        return cls(cuts, bounds_of(np.array(sizes)), stored)

    def __len__(self) -> int:
        return int(self.firsts[-1])

    def parts(self) -> Iterator[tuple[slice, Keys]]:
        """Each part's ids and keys."""
        for ids, stored in zip(pairwise(self.firsts), self.stored, strict=True):
            yield slice(*ids), stored()

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """The ids of sorted keys, all of which are in the table."""
        pieces = np.split(keys, keys.searchsorted(self.cuts[1:-1]))
        return np.concatenate(
            [
                find(part, asked) + np.int32(at.start)
                for (at, part), asked in zip(self.parts(), pieces, strict=True)
            ]
        )
