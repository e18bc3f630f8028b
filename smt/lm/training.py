"""From text to a language model, within the memory and disk that a job has."""

from functools import partial
from itertools import repeat
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.registry import output_format
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.spooling.arrays import Chunk, Spool
from bitext.runtime.spooling.lines import SpooledText, spool_utf8
from bitext.runtime.spooling.sharding import resting_memory, shard_size
from bitext.runtime.workers import Resources, Workers, open_workers
from bitext.text.lines import PathLike, TextSource, name_of
from bitext.text.utf8_lines import read_utf8_blocks
from bitext.text.vocabulary import distinct, number_strings
from smt.lm.counting import count_ngrams
from smt.lm.kneser_ney import estimate
from smt.lm.model import MARKERS, MAX_ORDER, LanguageModel, plain_words
from smt.lm.spooled import SpooledModel
from smt.lm.trie import END, START
from smt.lm.writing import print_arpa

_TOKENS_IN_SLICE = 8_000
_MEMORY_BYTES, _MEMORY_BYTES_A_WORD = 100, 25
"""Each token of a shard takes this much, and more for each word of its longest n-gram."""
_DISK_BYTES, _DISK_BYTES_A_WORD = 20, 14


def train_language_model(
    text: TextSource, order: int = 5, encoding: str = "utf-8", **resources: Unpack[Resources]
) -> LanguageModel:
    """Learn from tokenised sentences, and give the model in memory. Blank lines are left out.

    Args:
        text: A file, or lines or lists of tokens.
        order: The length of the longest n-grams.
        encoding: The file's encoding.
        resources: `threads`, `memory`, `temp_dir`, `scheduler` and `progress`.
    """
    with open_workers(**resources) as workers:
        return _train(text, order, encoding, workers).load(workers)


def train_arpa(
    text: TextSource,
    output: PathLike | None,
    order: int = 5,
    encoding: str = "utf-8",
    **resources: Unpack[Resources],
) -> None:
    """Learn a model and write it as ARPA, without ever holding it whole in memory.

    Args:
        text: A file, or lines or lists of tokens.
        output: The ARPA file, or None for standard output.
        order: The length of the longest n-grams.
        encoding: The encoding of the text's file.
        resources: `threads`, `memory`, `temp_dir`, `scheduler` and `progress`.
    """
    output_format(output, ["arpa"])
    with open_workers(**resources) as workers:
        write_model(_train(text, order, encoding, workers), output, workers)


def write_model(model: SpooledModel, path: PathLike | None, workers: Workers) -> None:
    largest = max(chunk.size for level in model.estimated for chunk in level.ngrams.chunks)
    print_arpa(model, path, _fitting(largest, len(model.words), len(model.estimated), workers))


def workers_for(tokens: int, words: int, order: int, workers: Workers) -> Workers:
    """The workers that fit in memory. `tokens` includes the two markers of each line."""
    return _fitting(min(shard_size(tokens, _TOKENS_IN_SLICE), tokens), words, order, workers)


def _fitting(shard: int, words: int, order: int, workers: Workers) -> Workers:
    per_thread = shard * (_MEMORY_BYTES + _MEMORY_BYTES_A_WORD * order)
    return workers.within_memory(resting_memory(words), per_thread)


def disk_needed(tokens: int, order: int) -> int:
    """The bytes of disk for ordinary text. If no n-gram repeats, it takes two thirds more."""
    return tokens * (_DISK_BYTES + _DISK_BYTES_A_WORD * order)


def estimate_model(
    text: SpooledText, order: int, workers: Workers, prune: bool = False
) -> SpooledModel:
    """Count and smooth the n-grams of a text, which must have at least one word.

    `prune` leaves out those of four or more words that occur only once.
    """
    words = [*MARKERS, *plain_words(text.types)]
    ids = np.arange(len(words), dtype=np.int32)
    if words[len(MARKERS) :] != text.types:  # Escaping may have made two words alike.
        words, ids = number_strings(words)
    tokens = text.tokens + 2 * len(text)
    workers = workers_for(tokens, len(words), order, workers)
    size = shard_size(tokens, _TOKENS_IN_SLICE)
    mark = partial(_mark_sentences, text, ids[len(MARKERS) :], size, workers)
    marked = workers.scratch.once("marked sentences", mark)
    counts = np.bincount(ids[len(MARKERS) :], text.counts, len(words)).astype(np.int64)
    counts[[START, END]] = (len(marked) - text.tokens) // 2
    workers = _fitting(max(chunk.size for chunk in marked.chunks), len(words), order, workers)
    levels = count_ngrams(marked, counts, order, size, workers, prune)
    marked.discard()
    return SpooledModel(words, estimate(levels, workers))


def _train(source: TextSource, order: int, encoding: str, workers: Workers) -> SpooledModel:
    workers.scratch.name_job("lm", {**locals(), "workers": None})  # Any new argument is included.
    if not 1 <= order <= MAX_ORDER:
        raise UserError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    text = workers.scratch.once("text", partial(_read, source, order, encoding, workers))
    model = estimate_model(text, order, workers)
    model.warn_of_fixed_discounts()
    return model


def _read(source: TextSource, order: int, encoding: str, workers: Workers) -> SpooledText:
    (text,) = spool_utf8(zip(repeat(0), read_utf8_blocks(source, encoding)), 1, workers)
    if not text.tokens:
        raise UserError(f"{name_of(source, 'the text')} has no words to learn from")
    workers.require_disk(disk_needed(text.tokens + 2 * len(text), order))
    return text


def _mark_sentences(
    text: SpooledText, ids: NDArray[np.int32], size: int, workers: Workers
) -> Spool:
    mark = partial(_mark_shard, workers.scratch.spill_folder, text, ids)
    return Spool(workers.map("marking sentences", mark, text.lines.shards(size)))


def _mark_shard(
    spill_folder: SpillFolder, text: SpooledText, ids: NDArray[np.int32], lines: range
) -> Chunk:
    """The lines in the model's word numbers, with a start and an end to each that has words."""
    shard = text.read(lines)
    edges = distinct(shard.bounds).repeat(2)[1:-1]
    markers = np.tile([START, END], len(edges) // 2)
    return Chunk.of(spill_folder, np.insert(ids.take(shard.ids), edges, markers))
