"""From linked text to Moses' tables and their mapped form, within a job's memory and disk."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from bitext.errors import UserError
from bitext.formats.row_printing import Bytes, PackedWords, open_for_pieces
from bitext.links import Links
from bitext.runtime.memory_budget import MIB
from bitext.runtime.spooling.exchange import spread_bulky
from bitext.runtime.spooling.lines import SpooledLinks, spool_columns
from bitext.runtime.spooling.sharding import cut_evenly, resting_memory, shard_size
from bitext.runtime.workers import Resources, Workers, open_workers
from bitext.storage.model_checks import Arrays
from bitext.storage.model_folders import pack_strings
from bitext.text.vocabulary import bounds_of
from smt.translation.phrases.columns import NO_EXTRAS, Extras
from smt.translation.phrases.counting import (
    PhraseCounts,
    ShardCounts,
    Survey,
    count_pairs,
    survey_lines,
)
from smt.translation.phrases.lexical import LexicalTables
from smt.translation.phrases.lexicon import list_after, merge_listings
from smt.translation.phrases.linked_text import LinkedCorpus, LinkedSide
from smt.translation.phrases.scoring import ScoreSettings, score_bucket
from smt.translation.phrases.smoothing import Smoothing
from smt.translation.phrases.table import PhraseTable
from smt.translation.phrases.writing import print_phrase_rows, print_reordering_rows

MAX_PAIRS = 2**31 - 1

_PAIRS_IN_SLICE = 2_500
_MEMORY_BYTES, _MEMORY_BYTES_A_WORD = 350, 25
"""Each pair of a shard takes this much, and more for each word of the longest phrase."""
_DISK_BYTES, _DISK_BYTES_A_WORD = 50, 4
_LEXICAL_BYTES, _SURVEY_BYTES = 80, 40 * MIB


class TableFiles(NamedTuple):
    lexical: Sequence[Path]
    """The files for P(source word | target word) and P(target word | source word)."""
    decoded: Sequence[Path]
    """The files for the phrase table and, if it is wanted, the reordering table."""


def train_phrase_table(
    source: Iterable[str],
    target: Iterable[str],
    links: Links,
    longest: int = 7,
    smoothing: Smoothing = "none",
    **resources: Unpack[Resources],
) -> PhraseTable:
    """The table of tokenised lines in memory, with no files. Links must lie inside their lines."""
    pieces = defaultdict(list)

    def collect(arrays: Arrays) -> None:
        for name, array in arrays.items():
            pieces[name].append(array)

    with open_workers(**resources) as workers:
        texts = spool_columns([[list(source), list(target)]], 2, workers)
        corpus = LinkedCorpus(
            texts[0], texts[1], SpooledLinks.of([links], workers.scratch.spill_folder)
        )
        train_tables(corpus, TableFiles((), ()), collect, workers, longest, smoothing)
    return PhraseTable.from_arrays({name: np.concatenate(rows) for name, rows in pieces.items()})


def train_tables(
    corpus: LinkedCorpus,
    files: TableFiles,
    save: Callable[[Arrays], None],
    workers: Workers,
    longest: int = 7,
    smoothing: Smoothing = "none",
    extras: Extras = NO_EXTRAS,
    prune: bool = False,
) -> None:
    """All pairs of up to `longest` words a side, with msd-bidirectional-fe reordering scores.

    `save` gets the rows of `PhraseTable.arrays`, piece by piece. `prune` leaves out most pairs that
    occur only once, and changes no score of the others.
    """
    if not len(corpus.links.lines.values):
        raise UserError("no words are linked, so there are no phrases to learn")
    resting = resting_memory(len(corpus.source.types) + len(corpus.target.types))
    survey = partial(_survey, corpus, longest, workers.within_memory(resting, _SURVEY_BYTES))
    lexical, shards = workers.scratch.once("survey", survey)
    workers = workers.within_memory(
        resting + _LEXICAL_BYTES * len(lexical.pairs),
        _memory_needed(max(shard.pairs for shard in shards), longest),
    )
    lexicon, listed_scores = merge_listings(extras.listings)
    extended, listed = list_after(corpus, lexicon, workers.scratch.spill_folder)
    counted = count_pairs(corpus, lexical, longest, shards, listed, workers)
    corpus = extended
    if (pairs := counted.counts_of_counts.sum()) + len(lexicon) > MAX_PAIRS:
        raise UserError(
            f"{pairs:,} phrase pairs are too many: the limit is {MAX_PAIRS:,}. "
            "Lower --max-phrase-length"
        )
    words = (
        PackedWords.of([*corpus.source.types, "NULL"]),
        PackedWords.of([*corpus.target.types, "NULL"]),
    )
    write = partial(lexical.write, words, files.lexical)
    list(workers.map("writing word tables", write, range(len(files.lexical))))
    for arrays in _text_arrays(corpus):
        save(arrays)
    settings = ScoreSettings(smoothing, listed_scores, extras.word_count, prune)
    finish = partial(_finish_bucket, counted, settings, words, files.decoded)
    buckets = spread_bulky(
        workers, f"scoring {pairs:,} phrase pairs", finish, counted.records.buckets
    )
    _write_buckets(buckets, files.decoded, save)


def workers_for(pairs: int, words: int, longest: int, workers: Workers) -> Workers:
    """The workers that would fit in memory if the corpus had this many phrase pairs."""
    per_thread = _memory_needed(min(shard_size(pairs, _PAIRS_IN_SLICE), pairs), longest)
    return workers.within_memory(resting_memory(words), per_thread)


def disk_needed(pairs: int, longest: int) -> int:
    return pairs * (_DISK_BYTES + _DISK_BYTES_A_WORD * longest)


def _memory_needed(pairs: int, longest: int) -> int:
    return pairs * (_MEMORY_BYTES + _MEMORY_BYTES_A_WORD * longest)


def _survey(
    corpus: LinkedCorpus, longest: int, workers: Workers
) -> tuple[LexicalTables, list[ShardCounts]]:
    """Shards are cut by their pairs, of which text with few links has many times more."""
    survey = partial(survey_lines, corpus, longest)
    found = workers.total("counting links", survey, corpus.source.lines.shards(), Survey.plus)
    firsts, counts = found.groups[found.groups[:, 0].argsort()].T
    lines, bounds = [*firsts.tolist(), len(corpus.source)], bounds_of(counts)
    if not bounds[-1]:
        raise UserError(f"the links allow no phrase pair of up to {longest} words")
    workers.require_disk(disk_needed(int(bounds[-1]), longest))
    shards = [
        ShardCounts(
            range(lines[part.start], lines[part.stop]), int(bounds[part.stop] - bounds[part.start])
        )
        for part in cut_evenly(bounds, shard_size(int(bounds[-1]), _PAIRS_IN_SLICE))
    ]
    return LexicalTables.of(found.links), shards


def _text_arrays(corpus: LinkedCorpus) -> Iterator[Arrays]:
    """The corpus as the table's `PhraseText`."""
    width = np.int32 if len(corpus.links.lines.values) < 2**31 else np.int64
    yield {
        "source_words": pack_strings(corpus.source.types),
        "target_words": pack_strings(corpus.target.types),
        "link_bounds": np.zeros(1, width),
    }
    tokens = links = 0
    for lines in corpus.source.lines.shards():
        source, target = corpus.source.read(lines), corpus.target.read(lines)
        side = LinkedSide.of(target, source, corpus.links.read(lines).swapped())
        yield {
            "source": source.ids,
            "target": target.ids,
            "link_bounds": (links + side.link_bounds[1:]).astype(width),
            "partners": tokens + side.partners,
        }
        tokens, links = tokens + len(source.ids), links + len(side.partners)


def _finish_bucket(
    counted: PhraseCounts,
    settings: ScoreSettings,
    words: tuple[PackedWords, PackedWords],
    paths: Sequence[Path],
    bucket: int,
) -> tuple[list[Bytes], Arrays]:
    scored = score_bucket(counted, settings, bucket)
    printers = zip((print_phrase_rows, print_reordering_rows), paths, strict=False)
    return [printer(scored, words, path) for printer, path in printers], scored.arrays()


def _write_buckets(
    buckets: Iterator[tuple[list[Bytes], Arrays]],
    paths: Sequence[Path],
    save: Callable[[Arrays], None],
) -> None:
    save({"reordering": np.ones((1, 6), np.float32)})
    pairs, reordering_rows = 0, 1
    with ExitStack() as stack:
        writers = [stack.enter_context(open_for_pieces(path)) for path in paths]
        for pieces, arrays in buckets:
            for write, piece in zip(writers, pieces, strict=True):
                write(piece)
            arrays["pairs"]["reordering"] += reordering_rows
            arrays["ranges"][:, 0] += pairs
            save(arrays)
            pairs += len(arrays["pairs"])
            reordering_rows += len(arrays["reordering"])
