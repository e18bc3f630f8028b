"""Cleaning a corpus of any size, part by part. Its parts wait on disk if it has more than one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from aligner.corpus.turning import Texts
from aligner.pipeline.inputs import Lines, workers_for
from aligner.pipeline.sampling import Sample
from aligner.sentences.cleaning.held_out import hold_out
from aligner.sentences.cleaning.judging import Judged, judge
from aligner.sentences.cleaning.languages import corpus_languages, load_identifier
from aligner.sentences.cleaning.memory_estimates import RESTING_BYTES, bytes_to_judge, share_threads
from aligner.sentences.cleaning.parts import SWAPPED_BIT, Outcomes, Part, cut_into_parts
from aligner.sentences.cleaning.repeats import BYTES_PER_KEY, equal_keys
from aligner.sentences.cleaning.verdicts import Verdict
from bitext.errors import UserError
from bitext.kernels.hashing import Keys, row_keys
from bitext.languages import Language, main_script
from bitext.languages.detection import FEWEST_WORDS_TO_TELL
from bitext.runtime.forking import map_forked
from bitext.runtime.memory_budget import GIB, check_budget
from bitext.runtime.scratch import Storage
from bitext.runtime.workers import Workers, thread_count
from bitext.text.utf8_lines import Utf8Lines

PART_CHARACTERS = 12_000_000
"""Each part learns from itself, so its size must not depend on the memory or the threads."""

_LARGE_CORPUS = 2_000_000  # In characters. So much text nearly always needs the identifier.
_ROOMY_BUDGET = 1 * GIB
_THREADS_WORTH_FORKING = 4  # Fewer threads seldom wait for Python's lock.


def clean_corpus(
    blocks: Iterable[Sequence[Utf8Lines]],
    named: Sequence[Language],
    held_out: Mapping[int, int],
    seed: int,
    workers: Workers,
) -> tuple[list[Part], tuple[Language, Language]]:
    """Judge every pair, drop duplicates, and hold sets out. Also give the two languages.

    Args:
        blocks: The pairs.
        named: The two languages, or none to detect them.
        held_out: How many pairs each set is to have, by its number from 1.
        seed: Chooses those pairs.
        workers: The threads or cluster, the memory and the temporary folder.
    """
    corpus = _read(blocks, workers)
    languages = corpus_languages(*corpus.sample.sides, named)
    if named:
        _check_named(languages, corpus.sample)
    is_sure = bool(named) or all(
        len(" ".join(side).split()) >= 3 * FEWEST_WORDS_TO_TELL for side in corpus.sample.sides
    )
    parts, all_judged = [], _judge(corpus, languages, is_sure, workers)
    for lines, judged in zip(corpus.parts, all_judged, strict=True):
        outcomes = judged.verdicts | (judged.swapped * np.uint8(SWAPPED_BIT))
        changeable = _changeable(outcomes, len(corpus.parts) == 1, workers)
        parts.append(Part(lines, corpus.storage.keep(judged.keys), changeable))
    most_keys = max((workers.budget - RESTING_BYTES) // BYTES_PER_KEY, 1 << 16)
    size = sum(len(part.outcomes()) for part in parts)
    for number, places in equal_keys([partial(_pair_keys, p) for p in parts], most_keys, size):
        parts[number].outcomes()[places] |= np.uint8(Verdict.DUPLICATE)
    if any(held_out.values()):
        hold_out(parts, held_out, seed, most_keys, size)
    return parts, languages


class _Corpus(NamedTuple):
    """A corpus that has been read, and is yet to be judged."""

    parts: list[Callable[[], Lines]]
    storage: Storage
    sample: Sample
    part_bytes: int  # What judging needs for the largest part.
    tokens: Texts | None  # Those of the only part, if there is just one.


def _read(blocks: Iterable[Sequence[Utf8Lines]], workers: Workers) -> _Corpus:
    """Keep the parts, and refuse the job as soon as one would not fit in memory."""
    budget, cut = workers.budget, cut_into_parts(blocks, PART_CHARACTERS)
    first = list(islice(cut, 2))
    is_lone = len(first) == 1
    # Each thread keeps a heap of its own, for which a tight budget has no room.
    has_threads = budget >= _ROOMY_BUDGET and first[0].characters > _LARGE_CORPUS
    readers = Workers(thread_count(workers.threads) if has_threads else 1)
    if readers.threads != 1:
        loader = ThreadPoolExecutor(1)
        loader.submit(load_identifier)
        loader.shutdown(wait=False)
    storage = Storage.in_memory() if is_lone else Storage.on_disk(workers.scratch)
    sample, parts, part_bytes = Sample(), [], 0
    for lines in chain((first.pop(0) for _ in range(len(first))), cut):
        tokens = lines.tokenized(readers).texts
        part_bytes = max(part_bytes, bytes_to_judge(tokens))
        check_budget(RESTING_BYTES + part_bytes, budget)
        sample.add(lines)
        parts.append(storage.keep(lines))
        workers.progress("reading", len(parts), 0)
    return _Corpus(parts, storage, sample, part_bytes, tokens if is_lone else None)


def _judge(
    corpus: _Corpus, languages: tuple[Language, Language], thorough: bool, workers: Workers
) -> Iterable[Judged]:
    workers, threads = share_threads(workers, len(corpus.parts), corpus.part_bytes)
    if corpus.tokens:
        inner = workers_for(corpus.parts[0](), replace(workers, threads=threads))
        return [judge(corpus.tokens, languages, thorough, inner)]
    inner = workers.alone() if workers.cluster else Workers(threads)

    def judge_part(lines: Callable[[], Lines]) -> Judged:
        return judge(lines().tokenized(inner).texts, languages, thorough, inner)

    if workers.cluster or workers.capacity < _THREADS_WORTH_FORKING:
        return workers.spread("judging pairs", judge_part, corpus.parts)
    load_identifier()  # No thread may still be loading it at the fork.
    return map_forked(workers, "judging pairs", judge_part, corpus.parts)


def _check_named(languages: Sequence[Language], sample: Sample) -> None:
    """Refuse a language whose script no line has, rather than drop every pair for it."""
    scripts = {main_script(line) for side in sample.sides for line in side} - {None}
    for language in languages:
        if scripts and scripts.isdisjoint((language.script, language.writing.borrows)):
            raise UserError(
                f"--language-codes names {language.tag}, but the text has no lines in "
                f"{language.script} script. Name any unusual script, as in sr-Latn"
            )


def _changeable(outcomes: Outcomes, in_memory: bool, workers: Workers) -> Callable[[], Any]:
    if in_memory:
        return lambda: outcomes
    return partial(np.memmap, workers.scratch.spill_folder.write([outcomes.data]), np.uint8, "r+")


def _pair_keys(part: Part) -> Keys:
    return row_keys(part.keys().T) * part.is_kept()
