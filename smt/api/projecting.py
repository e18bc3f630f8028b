"""Projecting labels, spans and inline tags from Python."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, starmap
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from aligner import Alignment
from aligner.projection.given_links import GivenLinks
from aligner.projection.linked import LinkedBatch, WeightedLinks, running_tokens
from aligner.projection.passages import passage_bounds
from aligner.projection.projected import Projected
from aligner.projection.sentences import SentenceBatch, cut_texts, language_of
from aligner.projection.sources import Annotated, Carried, ColumnSource, Source, open_source
from aligner.projection.spool import SpooledItems, SpooledLines
from aligner.projection.targets import Target, open_target
from bitext.errors import UserError
from bitext.languages import Language
from bitext.links import Links
from bitext.runtime.memory_budget import MIB
from bitext.runtime.workers import Resources, Workers, open_workers
from bitext.text.lines import TextSource, check_one_stdin, name_of, read_line_blocks
from smt.api.aligning import AllOptions, WordAligner, split_options

_PHRASE_THRESHOLD = 0.1
"""Phrases are placed by weighing links, so doubtful ones are evidence too."""

_READING_BYTES, _BYTES_PER_BATCH = 260 * MIB, 60 * MIB


class _Batch(NamedTuple):
    """Some pairs. `bounds` has a row for each side, with the tokens at which passages start."""

    source: Annotated
    target: SentenceBatch
    bounds: NDArray[np.int64]


def project(
    source: TextSource,
    target: TextSource,
    links: Links | TextSource | None = None,
    *,
    column: int | str | None = None,
    scheme: str | None = None,
    tokenize: bool = False,
    fill: bool = True,
    **options: Unpack[AllOptions],
) -> Projected:
    """Carry the annotations of a text to its translation.

    Args:
        source: Token labels in CoNLL columns or CoNLL-U, JSON records with character offsets, or
            sentences with inline tags. The kind is told from the content.
        target: The translation: a sentence on each line, columns, or JSON records.
        links: Word links between the two. Without them, the two are aligned.
        column: The column of the labels, counted from 1, or its name in CoNLL-U.
        scheme: How labels mark spans, such as `bio`; `tags` if they mark none; or `markup` to say
            that the source has inline tags.
        tokenize: Split punctuation from the words of a target that is to get token labels.
        fill: Give an unlinked word the tag that it most often gets elsewhere.
        **options: The options of `smt.align`.
    """
    check_one_stdin(source, target, links)
    if links is not None:
        _refuse_aligning_options(dict(options, tokenize=tokenize))
    encoding = options.get("encoding") or "utf-8"
    resources: Any = {key: options[key] for key in options.keys() & Resources.__optional_keys__}  # type: ignore[literal-required]
    with open_workers(**resources) as workers:
        reading, folder = (
            workers.within_memory(_READING_BYTES, _BYTES_PER_BATCH),
            workers.scratch.parent,
        )
        lines = [
            SpooledLines(read_line_blocks(side, encoding), folder) for side in (source, target)
        ]
        name = name_of(source, "the source")
        annotations = open_source(lines[0], name, len(lines[1]), column, scheme)
        has_columns = isinstance(annotations, ColumnSource)
        # Columns hold sentences already, and gold and given links have a line for each whole pair.
        whole = has_columns or links is not None or options.get("gold") is not None
        target_name = name_of(target, "the target")
        translation, languages, batches = _read(
            annotations, lines[1], target_name, tokenize, whole, reading
        )
        if links is None:
            if not has_columns and options.get("threshold") is None:
                options["threshold"] = _PHRASE_THRESHOLD
            linked = _aligned(batches, options, workers)
        else:
            given = GivenLinks.read(links, int(translation.chosen.sum()), encoding)
            if isinstance(annotations, ColumnSource):
                given = given.counting_words(annotations.table, translation.table)
            linked = _with_given_links(batches, given, by_spaces=not has_columns)

        def carry(batch: _Batch, found: WeightedLinks) -> Carried:
            i, j = running_tokens(found.links, *batch.bounds)
            sides = batch.source.sentences, batch.target
            return annotations.carry(
                batch.source, LinkedBatch(*sides, i, j, found.probability, languages)
            )

        projected = Projected(
            SpooledItems(starmap(carry, linked), folder), annotations, translation, fill
        )
    annotations.report()
    projected.report_untagged()
    return projected


def _refuse_aligning_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if value and name not in {*Resources.__optional_keys__, "encoding"}:
            raise UserError(f"--{name.replace('_', '-')} cannot be used with --links")


def _read(
    source: Source, lines: SpooledLines, name: str, tokenize: bool, whole: bool, workers: Workers
) -> tuple[Target, tuple[Language, Language], SpooledItems[_Batch]]:
    """Pair the source's sentences with the target's `lines`. Unless `whole`, cut long pairs."""
    places: list[bytes] = []

    def annotated() -> Iterator[Annotated]:
        for batch in source.read(workers):
            places.append(batch.places)
            yield batch

    sources = SpooledItems(annotated(), workers.scratch.parent)
    target = open_target(lines, name, b"".join(places), source.name)
    if tokenize and target.table:
        raise UserError(f"{name} has a token on each line, so --tokenize cannot be used")
    texts = chain.from_iterable(batch.sentences.texts for batch in sources)
    languages = language_of(texts, sum(map(len, places))), target.language()
    has_columns = isinstance(source, ColumnSource)
    cut: Callable[[list[str]], SentenceBatch] = SentenceBatch.at_spaces
    if tokenize or not has_columns:
        cut = partial(cut_texts, language=languages[1], for_columns=has_columns)
    chosen = np.split(target.chosen_in_source, np.cumsum([*map(len, places)], dtype=int))[:-1]

    def paired(batch: Annotated, translations: SentenceBatch) -> _Batch:
        bounds = np.stack([batch.sentences.tokens.bounds, translations.tokens.bounds])
        if not whole:
            bounds = passage_bounds(batch.sentences, translations, languages)
        return _Batch(batch, translations, bounds)

    targets = target.batches((int(flags.sum()) for flags in chosen), cut, workers)
    batches = map(paired, map(Annotated.only, sources, chosen), targets)
    return target, languages, SpooledItems(batches, workers.scratch.parent)


def _with_given_links(
    batches: Iterable[_Batch], given: GivenLinks, by_spaces: bool
) -> Iterator[tuple[_Batch, WeightedLinks]]:
    done = 0
    for batch in batches:
        links = given.of_batch(done, batch.source.sentences, batch.target, by_spaces)
        done += len(links)
        yield batch, WeightedLinks(links, np.ones(len(links.source), np.float32))


def _aligned(
    batches: SpooledItems[_Batch], options: AllOptions, workers: Workers
) -> Iterator[tuple[_Batch, WeightedLinks]]:
    """Align all passages, a part of the corpus at a time, and deal the links out to the batches."""
    sources = (batch.source.sentences.aligner_lines(batch.bounds[0]) for batch in batches)
    targets = (batch.target.aligner_lines(batch.bounds[1]) for batch in batches)
    source, target = (SpooledLines(side, workers.scratch.parent) for side in (sources, targets))
    chosen, call = split_options(options)
    aligner = WordAligner(**chosen)
    parts = aligner.align_parts(source, target, then=_links_of, workers=workers, **call)
    held = next(parts)
    for batch in batches:
        size = batch.bounds.shape[1] - 1
        while len(held.links) < size:
            held = held.followed_by(next(parts))
        yield batch, held.part(0, size)
        held = held.part(size, len(held.links))
    next(parts, None)  # The aligner reports, and saves its model, once it is read to the end.


def _links_of(part: Alignment) -> WeightedLinks:
    """Keep only these of each part, so that its text and analyses can be freed."""
    return WeightedLinks(part.links, part.probability)
