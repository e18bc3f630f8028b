"""Making a glossary from a text, and checking a translation against one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Unpack

from aligner import Alignment
from aligner.lexicon.glossary import Term, read_glossary_rows
from aligner.mining.checking import TermReport, check_alignment
from aligner.mining.count_store import pairs_in_buckets
from aligner.mining.counting import TermCounts, count_terms
from aligner.mining.glossary import (
    DEFAULT_TOP,
    MIN_CONFIDENCE,
    Criteria,
    Glossary,
    GlossaryRow,
    choose_rows,
)
from bitext.errors import UserError
from bitext.formats.concepts import Concept
from bitext.runtime.scratch import Storage
from bitext.text.lines import PathLike, TextSource, as_list
from bitext.text.vocabulary import TokenizedText
from smt.api.aligning import AllOptions
from smt.api.mining import aligned_parts

Glossaries = (
    PathLike
    | Mapping[str, str | Iterable[str]]
    | Iterable[PathLike | Term | GlossaryRow | tuple[str, str]]
)
"""One file or several, a dictionary, or entries that start with a term and its translation."""

_Texts = tuple[TokenizedText, TokenizedText]

_log = logging.getLogger(__name__)


def mine_glossary(
    source: TextSource,
    target: TextSource | None = None,
    *,
    top: int = DEFAULT_TOP,
    min_count: int = 2,
    min_confidence: float = MIN_CONFIDENCE,
    exclude: Glossaries | None = None,
    inconsistent: bool = False,
    **options: Unpack[AllOptions],
) -> Glossary:
    """List the terms that belong to a text, with their translations, the most typical first.

    Args:
        source: A path or lines. Alone, it holds both sides.
        target: The translation of `source`.
        top: The most terms to list, or 0 for all.
        min_count: Leave out pairs that were linked less often.
        min_confidence: Leave out terms that are less sure, from 0 to 1.
        exclude: Glossaries whose terms are left out, in any of their inflections.
        inconsistent: List only the terms that have several translations, with a row for each.
        options: Those of `smt.align`.
    """
    if top < 0 or min_count < 1 or not 0 <= min_confidence <= 1:
        raise UserError("--top cannot be negative, --min-count below 1, or --min-confidence over 1")
    known = glossary_rows(exclude, options.get("encoding"))
    criteria = Criteria(top, min_count, min_confidence, inconsistent, known)
    texts: list[Callable[[], _Texts]] = []
    with aligned_parts(source, target, _counts_and_texts, options) as (parts, folder, threads):
        keep = folder.keep if folder else Storage.in_memory().keep

        def part_counts() -> Iterator[TermCounts]:
            for counts, part in parts:
                texts.append(keep(part))
                yield counts

        glossary = choose_rows(pairs_in_buckets(part_counts(), folder, threads), criteria, keep)
        _add_examples(glossary, texts)
    if not glossary and not inconsistent and min_count > 1:
        _log.info("no term was found often enough. For a short text, try --min-count 1")
    return glossary


def check_terms(
    source: TextSource,
    target: TextSource | None = None,
    *,
    glossary: Glossaries,
    **options: Unpack[AllOptions],
) -> TermReport:
    """List each segment's terms that lack an allowed translation or have a forbidden one.

    Args:
        source: A path or lines. Alone, it holds both sides.
        target: The translation of `source`.
        glossary: The terms, with their allowed and forbidden translations.
        options: Those of `smt.align`, whose links show what was written instead.
    """
    terms = glossary_rows(glossary, options.get("encoding"))
    if not terms:
        raise UserError("the glossary has no terms to check")
    report = TermReport()
    check = partial(check_alignment, glossary=terms)
    with aligned_parts(source, target, check, options) as text:
        for part in text.parts:
            report += part
            report.uses += part.uses
    if not report.uses:
        _log.warning("the source has none of the glossary's terms. Are the two in one language?")
    return report


def glossary_rows(glossaries: Glossaries | None, encoding: str | None) -> list[Concept]:
    rows: list[Concept] = []
    given: Any = glossaries.items() if isinstance(glossaries, Mapping) else glossaries
    for number, item in enumerate(as_list(given, "the glossary"), 1):
        if isinstance(item, str | os.PathLike):
            rows += read_glossary_rows(item, encoding or "utf-8")
            continue
        allowed = as_list(item[1], f"the term '{item[0]}'")
        forbidden = as_list(item.forbidden, "forbidden") if isinstance(item, Term) else []
        if not all(isinstance(term, str) for term in (item[0], *allowed, *forbidden)):
            raise UserError(f"item {number} of the glossary is not a term and its translation")
        rows.append(Concept(number, ([item[0]], allowed), ([], forbidden)))
    return rows


def _counts_and_texts(alignment: Alignment, threads: int) -> tuple[TermCounts, _Texts]:
    source, target = alignment.texts
    return count_terms(alignment, threads=threads), (source.text, target.text)


def _add_examples(glossary: Glossary, parts: Iterable[Callable[[], _Texts]]) -> None:
    first_line = 0
    for part in parts:
        texts = part()
        for number, row in enumerate(glossary):
            if 0 <= (line := row.segment - 1 - first_line) < len(texts[0]):
                source, target = (" ".join(text.tokens(line)) for text in texts)
                glossary[number] = row._replace(example=(source, target))
        first_line += len(texts[0])
