"""Cleaning a corpus of any size, part by part. Its parts wait on disk if it has more than one."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.pipeline.inputs import Lines, workers_for
from aligner.pipeline.sampling import Sample
from aligner.sentences.cleaning.judging import Judged, judge
from aligner.sentences.cleaning.languages import corpus_languages, load_identifier
from aligner.sentences.cleaning.memory_estimates import RESTING_BYTES, bytes_to_judge, share_threads
from aligner.sentences.cleaning.repeats import BYTES_PER_KEY, equal_keys
from aligner.sentences.cleaning.verdicts import Verdict
from bitext.errors import UserError
from bitext.kernels.hashing import Keys, row_keys
from bitext.languages import Language, main_script
from bitext.languages.detection import FEWEST_WORDS_TO_TELL
from bitext.parallel import PairBlock
from bitext.runtime.memory_budget import GIB, check_budget
from bitext.runtime.scratch import Storage
from bitext.runtime.workers import Workers, no_progress, thread_count
from bitext.text.vocabulary import join_lines

PART_CHARACTERS = 12_000_000
"""Each part learns from itself, so its size must not depend on the memory or the threads."""

_PAIR_WEIGHT = 60  # What a pair costs besides its characters.
_LAST_PART = 1.25  # The last part may be this many times the size of the others.
_LONGEST_PAIR = 2_000_000  # In characters.
_CHARACTERS_TO_NEED_IDENTIFIER = 2_000_000  # So much text nearly always has a line in doubt.
_ROOMY_BUDGET = 1 * GIB

# A pair's outcome is one byte: its verdict, whether it was turned, and which set holds it out.
VERDICT_BITS, SWAPPED_BIT, SET_SHIFT = 15, 16, 5
Outcomes = NDArray[np.uint8]


@dataclass(frozen=True)
class Part:
    """Some pairs as they were read, and what becomes of each."""

    lines: Callable[[], Lines]
    keys: Callable[[], Keys]
    outcomes: Callable[[], Outcomes]


def clean_corpus(
    blocks: Iterable[PairBlock],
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
        workers: The threads, memory and temporary folder.
    """
    budget, cut = workers.budget, _cut_into_parts(blocks, PART_CHARACTERS)
    first = list(islice(cut, 2))
    is_lone = len(first) == 1
    workers = workers_for(first[0], workers) if is_lone else workers
    # Each thread keeps a heap of its own, for which a tight budget has no room.
    readers = Workers(thread_count(workers.threads) if budget >= _ROOMY_BUDGET else 1)
    if readers.threads != 1 and first[0].characters > _CHARACTERS_TO_NEED_IDENTIFIER:
        loader = ThreadPoolExecutor(1)
        loader.submit(load_identifier)
        loader.shutdown(wait=False)
    keep = (Storage.in_memory() if is_lone else Storage.on_disk(workers.scratch)).keep
    sample, texts, part_bytes = Sample(), [], 0
    for lines in chain((first.pop(0) for _ in range(len(first))), cut):
        tokens = lines.tokenized(readers).texts
        part_bytes = max(part_bytes, bytes_to_judge(tokens))
        check_budget(RESTING_BYTES + part_bytes, budget)
        sample.add(lines)
        texts.append(keep(lines))
        workers.progress("reading", len(texts), 0)
    lone_tokens = tokens if is_lone else None
    del lines, tokens
    languages = corpus_languages(*sample.sides, named)
    if named:
        _check_named(languages, sample)
    is_sure = bool(named) or all(
        len(" ".join(side).split()) >= 3 * FEWEST_WORDS_TO_TELL for side in sample.sides
    )
    workers, threads = share_threads(workers, len(texts), part_bytes)
    inner = replace(workers, threads=threads, progress=workers.progress if is_lone else no_progress)

    def judge_part(text: Callable[[], Lines]) -> Judged:
        return judge(lone_tokens or text().tokenized(inner).texts, languages, is_sure, inner)

    parts = []
    for text, judged in zip(texts, workers.map("judging pairs", judge_part, texts), strict=True):
        outcomes = judged.verdicts | (judged.swapped * np.uint8(SWAPPED_BIT))
        parts.append(Part(text, keep(judged.keys), _changeable(outcomes, is_lone, workers)))
    most_keys = max((budget - RESTING_BYTES) // BYTES_PER_KEY, 1 << 16)
    size = sum(len(part.outcomes()) for part in parts)
    for number, places in equal_keys([partial(_pair_keys, p) for p in parts], most_keys, size):
        parts[number].outcomes()[places] |= np.uint8(Verdict.DUPLICATE)
    if any(held_out.values()):
        _hold_out(parts, held_out, seed, most_keys, size)
    return parts, languages


def _check_named(languages: Sequence[Language], sample: Sample) -> None:
    """Refuse a language whose script no line has, rather than drop every pair for it."""
    scripts = {main_script(line) for side in sample.sides for line in side} - {None}
    for language in languages:
        if scripts and scripts.isdisjoint((language.script, language.writing.borrows)):
            raise UserError(
                f"--language-codes names {language.tag}, but the text has no lines in "
                f"{language.script} script. Name any unusual script, as in sr-Latn"
            )


def _cut_into_parts(blocks: Iterable[PairBlock], part_size: int) -> Iterator[Lines]:
    """One part or more, cut at the same pairs however the blocks are. The last is never small."""
    waiting: PairBlock = [], []
    sizes: list[NDArray[np.int64]] = [np.empty(0, np.int64)]
    first_line = total = 0

    def take(count: int) -> Lines:
        held = [io.BytesIO(join_lines(side[:count])) for side in waiting]
        joined = np.concatenate(sizes)
        sizes[:] = [joined[count:]]
        del waiting[0][:count], waiting[1][:count]
        return Lines.of(held, first_line, int(joined[:count].sum()))

    for block in blocks:
        source, target = (np.fromiter(map(len, side), np.int64) for side in block)
        sizes.append(source + target + _PAIR_WEIGHT)
        if sizes[-1].max() > _LONGEST_PAIR:
            number = first_line + len(waiting[0]) + int(sizes[-1].argmax()) + 1
            raise UserError(
                f"pair {number} has over {_LONGEST_PAIR:,} characters. "
                "To pair the sentences of whole documents, use align-sentences"
            )
        total += int(sizes[-1].sum())
        waiting[0].extend(block[0])
        waiting[1].extend(block[1])
        while total >= _LAST_PART * part_size:
            count = int(np.concatenate(sizes).cumsum().searchsorted(part_size)) + 1
            part = take(count)
            first_line, total = first_line + count, total - part.characters
            yield part
    if waiting[0] or not first_line:
        yield take(len(waiting[0]))


def _changeable(outcomes: Outcomes, in_memory: bool, workers: Workers) -> Callable[[], Any]:
    if in_memory:
        return lambda: outcomes
    return partial(np.memmap, workers.scratch.spill_folder.write([outcomes.data]), np.uint8, "r+")


def _is_kept(part: Part) -> NDArray[np.bool_]:
    return part.outcomes() & VERDICT_BITS == Verdict.KEEP


def _pair_keys(part: Part) -> Keys:
    return row_keys(part.keys().T) * _is_kept(part)


def _sentence_keys(part: Part) -> Keys:
    return (part.keys() * _is_kept(part)).ravel()


def _hold_out(
    parts: Sequence[Part], sizes: Mapping[int, int], seed: int, most_keys: int, size: int
) -> None:
    """Draw the sets from the kept pairs whose two sentences stand in no other kept pair."""
    is_shared = np.uint8(1 << 7)
    keys = [partial(_sentence_keys, part) for part in parts]
    for number, places in equal_keys(keys, most_keys, 2 * size, every=True):
        outcomes = parts[number].outcomes()
        outcomes[places % len(outcomes)] |= is_shared
    wanted, free = sum(sizes.values()), 0
    drawn = np.empty((3, 0), np.int64)  # The random key, part and line of the best so far.
    for number, part in enumerate(parts):
        outcomes = part.outcomes()
        lines = np.flatnonzero(_is_kept(part) & (outcomes < is_shared))
        outcomes &= ~is_shared
        seeds = np.full(len(lines), seed % 2**63)
        random_keys = row_keys(np.column_stack([seeds, *part.keys()[:, lines]]))
        drawn = np.hstack([drawn, np.stack([random_keys, np.full(len(lines), number), lines])])
        drawn, free = drawn[:, drawn[0].argsort(kind="stable")[:wanted]], free + len(lines)
    if free < wanted:
        raise UserError(
            f"cannot hold out {wanted:,} pairs: only {free:,} of the kept pairs share no "
            "sentence with another"
        )
    sets = np.repeat(list(sizes), list(sizes.values())).astype(np.uint8)
    for number, part in enumerate(parts):
        own = drawn[1] == number
        part.outcomes()[drawn[2, own]] |= sets[own] << SET_SHIFT
