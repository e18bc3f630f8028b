"""Projecting labels, spans and inline tags from Python."""

from collections.abc import Iterator
from typing import Any, Unpack

from aligner import Alignment
from aligner.projection.batches import PairedText
from aligner.projection.given_links import GivenLinks
from aligner.projection.linked import WeightedLinks
from aligner.projection.projected import Projected
from aligner.projection.sources import ColumnSource, open_source
from aligner.projection.spool import RereadableLines, SpooledItems
from bitext.errors import UserError
from bitext.links import Links
from bitext.runtime.memory_budget import MIB, trim_heap
from bitext.runtime.workers import Resources, Workers, open_workers
from bitext.text.lines import TextSource, check_one_stdin, name_of, read_line_blocks
from smt.api.aligning import AllOptions, WordAligner, split_options

_PHRASE_THRESHOLD = 0.1
"""Phrases are placed by weighing links, so doubtful ones are evidence too."""

_READING_BYTES, _BYTES_PER_BATCH = 260 * MIB, 60 * MIB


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
        batch_workers = workers.within_memory(_READING_BYTES, _BYTES_PER_BATCH)
        name, folder = name_of(source, "the source"), workers.scratch.parent
        lines = [RereadableLines(read_line_blocks(it, encoding), folder) for it in (source, target)]
        annotated = open_source(lines[0], name, len(lines[1]), column, scheme)
        has_columns = isinstance(annotated, ColumnSource)
        # Columns hold sentences already, and gold and given links have a line for each whole pair.
        whole = has_columns or links is not None or options.get("gold") is not None
        name = name_of(target, "the target")
        text = PairedText(annotated, lines[1], name, tokenize, whole, batch_workers)
        if links is None:
            if not has_columns and options.get("threshold") is None:
                options["threshold"] = _PHRASE_THRESHOLD
            carried = text.carried(_aligned(text, options, workers))
        else:
            carried = text.carried_by(GivenLinks.read(links, len(text), encoding, folder))
        return Projected(carried, annotated, text.target, text.languages[1], fill)


def _refuse_aligning_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if value and name not in {*Resources.__optional_keys__, "encoding"}:
            raise UserError(f"--{name.replace('_', '-')} cannot be used with --links")


def _aligned(text: PairedText, options: AllOptions, workers: Workers) -> Iterator[WeightedLinks]:
    chosen, call = split_options(options)
    aligner = WordAligner(**chosen)
    trim_heap()
    parts = aligner.align_parts(*text.aligner_lines, then=_links_of, workers=workers, **call)
    if workers.memory is None:
        return parts
    # The aligner may use the whole budget, so nothing is projected until it is done.
    return iter(SpooledItems(parts, workers.scratch.parent))


def _links_of(part: Alignment) -> WeightedLinks:
    """Keep only these of each part, so that its text and analyses can be freed."""
    return WeightedLinks(part.links, part.probability)
