"""The lexicon of a corpus: every pair of words, compounds and names that its links join."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from aligner.alignment import Alignment
from aligner.mining.count_store import pairs_in_buckets
from aligner.mining.counting import TermCounts, count_terms
from aligner.mining.notebook import SHOWN_ROWS, html_table
from aligner.mining.selection import TermPairs, ranking, select_pairs
from bitext.runtime.scratch import SpillFolder, Storage

HEADER = ("source", "target", "kind", "count", "weight")
KINDS = ("word", "compound", "name")

_ROWS_AT_A_TIME = 50_000


class MinedPair(NamedTuple):
    """Two terms that translate each other.

    Attributes:
        kind: `name`, or else `word` or `compound` as the term has one word or several.
        links: How often the two were linked.
        weight: How far to trust the pair, from 0 to 1. It is the links, each counted by its
            probability, over one half plus the geometric mean of the two terms' frequencies.
    """

    source: str
    target: str
    kind: str
    links: int
    weight: float


class MinedLexicon(list[MinedPair]):
    """A list of pairs that displays itself as a table in Jupyter."""

    def _repr_html_(self) -> str:
        return html_table(HEADER, lexicon_rows(self), len(self))


class MinedPairs(Generator[MinedPair, None, None]):
    """A generator of pairs that displays its next rows in Jupyter, without using them up."""

    def __init__(self, pairs: Generator[MinedPair, None, None]) -> None:
        self._pairs = pairs
        self._ahead: deque[MinedPair] = deque()

    def send(self, value: None) -> MinedPair:
        return self._ahead.popleft() if self._ahead else next(self._pairs)

    def throw(self, *error: Any) -> MinedPair:
        self._ahead.clear()
        return self._pairs.throw(*error)

    def _repr_html_(self) -> str:
        self._ahead.extend(islice(self._pairs, SHOWN_ROWS + 1 - len(self._ahead)))
        return html_table(HEADER, lexicon_rows(self._ahead))


def mine_lexicon(
    alignment: Alignment,
    surface: bool = False,
    function_words: bool = False,
    fragments: bool = False,
) -> MinedLexicon:
    """List the pairs of terms that an alignment links, best first.

    Args:
        alignment: What `smt.align` returns.
        surface: Give terms as they were written, not in dictionary form.
        function_words: List prepositions, pronouns and the like too.
        fragments: List also the words that occur only inside a longer term or name.
    """
    pairs = select_pairs(count_terms(alignment, surface, function_words), fragments)
    return MinedLexicon(_mined_pairs(pairs))


def ranked_pairs(
    part_counts: Iterable[TermCounts],
    spill_folder: SpillFolder | None = None,
    min_count: int = 1,
    threads: int = 1,
) -> Iterator[MinedPair]:
    """Yield the pairs of a corpus of any size, best first.

    Args:
        part_counts: What `count_terms` gives for each part of the corpus, in order.
        spill_folder: Where the counts of several parts wait. Without it they stay in memory.
        min_count: Leave out pairs that were linked less often.
        threads: How many threads share the work.
    """
    keep = spill_folder.keep if spill_folder else Storage.in_memory().keep
    buckets = pairs_in_buckets(part_counts, spill_folder, threads)
    runs = [keep(it.take(np.flatnonzero(it.table["links"] >= min_count))) for it in buckets]
    yield from chain.from_iterable(map(_mined_pairs, _merged(runs)))


def lexicon_rows(pairs: Iterable[MinedPair]) -> Iterator[tuple[str, ...]]:
    """Yield the cells that go under `HEADER`."""
    for source, target, kind, links, weight in pairs:
        yield source, target, kind, str(links), f"{weight:.4f}"


def lexicon_lines(pairs: Iterable[MinedPair]) -> Iterator[str]:
    """Yield `HEADER` and the pairs as lines of a table."""
    return map("\t".join, chain([HEADER], lexicon_rows(pairs)))


def _mined_pairs(pairs: TermPairs) -> Iterator[MinedPair]:
    table = pairs.table
    kinds = np.array(KINDS, object)[np.where(table["is_name"], 2, table["words"] > 1)]
    columns = *pairs.as_given, kinds.tolist(), table["links"].tolist(), table["weight"].tolist()
    return map(MinedPair._make, zip(*columns, strict=True))


def _merged(runs: list[Callable[[], TermPairs]]) -> Iterator[TermPairs]:
    """Merge runs of pairs that are each in order. Only a block of each is held at a time."""
    sizes = np.array([len(run().table) for run in runs], np.int64)
    done, step = np.zeros_like(sizes), _ROWS_AT_A_TIME // max(len(runs), 1) + 1
    while (done < sizes).any():
        ends = np.minimum(done + step, sizes)
        rows = map(np.arange, done, ends)
        pairs = TermPairs.joined([run().take(own) for run, own in zip(runs, rows, strict=True)])
        order, run_of = ranking(pairs.table), np.arange(len(runs)).repeat(ends - done)
        # What comes after the last row of a block may belong after rows that are still unread.
        has_more = np.isin(order, (ends - done).cumsum()[ends < sizes] - 1)
        order = order[: has_more.argmax() + 1] if has_more.any() else order
        done += np.bincount(run_of[order], minlength=len(runs))
        yield pairs.take(order)
