"""Mining lexicons and names from a corpus of any size."""

import operator
import threading
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, takewhile
from typing import Any, Generic, NamedTuple, TypeVar, Unpack

from aligner import Alignment, MinedPair
from aligner.mining.counting import count_terms
from aligner.mining.lexicon import KINDS, MinedPairs, ranked_pairs
from aligner.mining.names import MinedName, count_links, paper, scoring
from aligner.mining.names.link_counts import NameLink
from aligner.pipeline import memory_estimates
from aligner.pipeline.inputs import Input, Part
from bitext.errors import UserError
from bitext.languages.scripts import UNKNOWN
from bitext.runtime.scratch import SpillFolder
from bitext.runtime.workers import Resources, Workers, add_in_tree, open_workers, thread_count
from bitext.text.lines import TextSource
from bitext.text.segmented import SegmentedText, segment_text
from fsa_translit import Transliterator
from smt.api.aligning import AllOptions, WordAligner, split_options
from smt.transliterators import load_transliterator

Result = TypeVar("Result")

_MEMORY_AGAINST_LINKING = 4  # How much more a part needs while its terms are counted.
_THREADS_IN_A_LATER_PART = 4
_MIN_SCORES = {"links": scoring.MIN_SCORE, "paper": paper.MIN_SCORE}
_PAPERS_OPTIONS = {"translit_backend", "translit_model", "encoding", "conllu", "columns"}


def mine_lexicon(
    source: TextSource,
    target: TextSource | None = None,
    *,
    surface: bool = False,
    function_words: bool = False,
    kinds: Collection[str] = KINDS,
    min_count: int = 1,
    min_weight: float = 0.0,
    **options: Unpack[AllOptions],
) -> MinedPairs:
    """Align as `smt.align` does, and yield pairs of words, compounds and names, best first.

    Args:
        source: A path or lines. Alone, it holds both sides.
        target: The translation of `source`.
        surface: Give terms as they were written, not in dictionary form.
        function_words: List prepositions, pronouns and the like too.
        kinds: Which of `word`, `compound` and `name` to list.
        min_count: Leave out pairs that were linked less often.
        min_weight: Leave out pairs with a lower weight.
        options: Those of `smt.align`.
    """
    kinds = list(kinds)
    if not set(kinds) <= set(KINDS):
        raise UserError(f"kinds must be a list of some of {', '.join(KINDS)}")
    count = partial(count_terms, surface=surface, function_words=function_words)

    def mined() -> Generator[MinedPair, None, None]:
        with aligned_parts(source, target, count, options) as text:
            pairs = ranked_pairs(text.parts, text.spill_folder, min_count, text.threads)
            sure = takewhile(lambda pair: pair.weight >= min_weight, pairs)
            yield from (pair for pair in sure if pair.kind in kinds)

    return MinedPairs(mined())


def mine_names(
    source: TextSource,
    target: TextSource | None = None,
    *,
    miner: str = "links",
    min_score: float | None = None,
    min_count: int = 1,
    frequent_words: int | None = None,
    **options: Unpack[AllOptions],
) -> list[MinedName]:
    """List names in Latin script with their Arabic spellings, best first.

    Args:
        source: A path or lines. Alone, it holds both sides.
        target: The translation of `source`. Either side may be the Arabic one.
        miner: `links` aligns the text, and `paper` only compares spellings.
        min_score: Leave out pairs that score less. The default depends on the miner.
        min_count: Leave out pairs that were found less often.
        frequent_words: How many of the commonest Arabic words the `paper` miner passes over.
        options: Those of `smt.align`.
    """
    if miner not in _MIN_SCORES:
        raise UserError(f"unknown miner '{miner}'. Choose from {', '.join(_MIN_SCORES)}")
    least = _MIN_SCORES[miner] if min_score is None else min_score
    if not 0 <= least <= 1:
        raise UserError(f"--min-score must be from 0 to 1, not {least}")
    resources, rest = _split_resources(options)
    unused = {key for key, value in rest.items() if value} - _PAPERS_OPTIONS
    if miner == "paper" and unused:
        flag = min(unused).replace("_", "-")
        raise UserError(f"--miner paper does not align, so --{flag} has no effect")
    if miner != "paper" and frequent_words is not None:
        raise UserError("--frequent-words works only with --miner paper")
    chosen, call = split_options(rest)
    aligner = WordAligner(**chosen)
    transliterator = aligner.transliterator or load_transliterator(
        options.get("translit_backend"), options.get("translit_model")
    )
    with open_workers(**resources) as workers:
        if miner == "paper":
            reading = options.get("encoding") or "utf-8", options.get("conllu", False)
            text = Input(source, target, *reading, options.get("columns"))
            candidates = _count_as_in_paper(text, transliterator, least, workers)
            names = paper.choose_candidates(candidates, frequent_words)
        else:
            name_links = Counter[NameLink]()
            parts = aligner.align_parts(source, target, then=_name_links, workers=workers, **call)
            for counts in parts:
                name_links.update(counts)
            names = scoring.choose_names(name_links, transliterator, workers, least)
    return [name for name in names if name.occurrences >= min_count]


class AlignedParts(NamedTuple, Generic[Result]):
    """What was made of each part of a text, a folder if there are several, and threads to use."""

    parts: Iterator[Result]
    spill_folder: SpillFolder | None
    threads: int


@contextmanager
def aligned_parts(
    source: TextSource, target: TextSource | None, then: Callable[..., Result], options: AllOptions
) -> Iterator[AlignedParts[Result]]:
    """Align a text. `then` is given the `Alignment` of each part, and `threads` by name."""
    resources, rest = _split_resources(options)
    chosen, call = split_options(rest)
    with open_workers(**resources) as workers:
        task, threads = _within_memory(then, workers)
        aligner = WordAligner(**chosen)
        results = aligner.align_parts(source, target, then=task, workers=workers, **call)
        first = list(islice(results, 2))
        spill_folder = workers.scratch.spill_folder if len(first) > 1 else None
        parts = chain((first.pop(0) for _ in range(len(first))), results)
        yield AlignedParts(parts, spill_folder, threads)


def _within_memory(
    then: Callable[..., Result], workers: Workers
) -> tuple[Callable[[Alignment], Result], int]:
    """Mine as many parts at once as the memory allows, or refuse the job. Say how many too."""
    size = memory_estimates.part_size(workers) * _MEMORY_AGAINST_LINKING
    fitting = thread_count(memory_estimates.fitting(workers, size).threads)
    if workers.cluster:
        return partial(then, threads=1), fitting
    room = threading.Semaphore(fitting)
    threads = thread_count(workers.threads) if workers.memory is None else 1

    def in_turn(part: Alignment) -> Result:
        # The first part may be the only one. A later one shares the cores with its neighbours.
        own = min(threads, _THREADS_IN_A_LATER_PART) if part.first_line else max(threads, fitting)
        with room:
            return then(part, threads=own)

    return in_turn, fitting


def _split_resources(options: AllOptions) -> tuple[Any, dict[str, Any]]:
    resources = {key: value for key, value in options.items() if key in Resources.__optional_keys__}
    return resources, {key: value for key, value in options.items() if key not in resources}


def _name_links(alignment: Alignment) -> Counter[NameLink]:
    _check_scripts(alignment.texts, alignment.first_line)
    return count_links(alignment)


def _count_as_in_paper(
    text: Input, transliterator: Transliterator, least: float, workers: Workers
) -> paper.CandidateCounts:
    size, alone = memory_estimates.part_size(workers), workers.alone()

    def count(part: Part) -> paper.CandidateCounts:
        pairs = part.tokenized(alone)
        texts = segment_text(pairs.texts[0]), segment_text(pairs.texts[1])
        _check_scripts(texts, pairs.first_line)
        return paper.count_candidates(texts, transliterator, alone, least, pairs.analyses)

    counts = memory_estimates.fitting(workers, size).spread(
        "comparing names", count, text.parts(size)
    )
    return add_in_tree(counts, operator.add)


def _check_scripts(texts: tuple[SegmentedText, SegmentedText], first_line: int) -> None:
    scripts = [text.language.script for text in texts]
    has_words = UNKNOWN not in scripts
    if not first_line and has_words and "Arab" not in scripts:
        raise UserError("neither side is in Arabic script, so there are no spellings to mine")
