"""Dictionaries and glossaries, as pairs of terms and as the rules that a translation must keep."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.concepts import Concept, read_concepts
from bitext.formats.input_files import InputFile
from bitext.languages import main_script
from bitext.storage.model_checks import Arrays, check_shapes
from bitext.storage.model_folders import pack_strings, unpack_strings
from bitext.text.code_points import encode
from bitext.text.lines import TextSource
from bitext.text.word_array import WordArray

MOST_PAIRS_IN_A_ROW = 10_000
_END_OF_TERM = 0xFF  # As `pack_strings` ends each.

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    source: str
    target: str
    weight: float | None = None
    """From 0 to 1. Without one, an entry counts for less the more ambiguous it is."""


class Term(NamedTuple):
    """A source term with its allowed translations, the preferred one first, and forbidden ones."""

    source: str
    allowed: tuple[str, ...]
    forbidden: tuple[str, ...] = ()


def read_glossary(source: TextSource, encoding: str = "utf-8") -> list[Entry]:
    """Read each term with each of its allowed translations.

    Args:
        source: A table (TSV, CSV, JSON or a workbook), or a term base (TBX, TMX, XLIFF or PO).
            The terms are in the columns headed `source` and `target` or by two languages, or else
            in the first two columns of words, preferably two of different scripts.
        encoding: The encoding of a file that states none.
    """
    file = InputFile(source, encoding, "the lexicon")
    entries = [
        Entry(*terms, concept.weight)
        for concept in _checked_concepts(file)
        for terms in product(*concept.terms)
    ]
    if not entries:
        _log.warning(f"{file.name} holds no entries")
    return entries


def read_glossary_rows(source: TextSource, encoding: str = "utf-8") -> list[Concept]:
    """Read a glossary for `terms_of`. The arguments are those of `read_glossary`."""
    return list(_checked_concepts(InputFile(source, encoding, "the glossary")))


def terms_of(concepts: Iterable[Concept], source_script: str | None = None) -> list[Term]:
    """Give each source term once, with what all its rows allow and forbid.

    A translation that one row allows and another forbids is allowed: the term has two senses.

    Args:
        concepts: The rows of a glossary.
        source_script: The script of the text to be translated, such as `Latn` or `Arab`. Rows
            that have it only on their target side are turned round.
    """
    rules: dict[str, tuple[list[str], list[str]]] = {}
    for concept in concepts:
        side = 0
        if source_script is not None:
            first, second = (main_script(" ".join(terms)) for terms in concept.terms)
            side = int(first != source_script == second)
        for term in concept.terms[side]:
            allowed, forbidden = rules.setdefault(term, ([], []))
            at = 0 if concept.is_preferred else len(allowed)
            allowed[at:at] = concept.terms[1 - side]
            forbidden += concept.forbidden[1 - side]
    return [
        Term(term, tuple(dict.fromkeys(allowed)), _without(forbidden, allowed))
        for term, (allowed, forbidden) in rules.items()
        if allowed or forbidden
    ]


def pack_entries(entries: Sequence[Entry]) -> Arrays:
    """Entries as arrays, for a model folder."""
    terms = pack_strings(term for entry in entries for term in entry[:2])
    return {"terms": terms, "term_weights": np.array([e.weight for e in entries], np.float32)}


def entries_among(arrays: Arrays) -> Arrays:
    """Take what `pack_entries` gave out of a model's arrays, and check it."""
    check_shapes(arrays, {"terms": ("uint8", "bytes")})
    terms = np.count_nonzero(arrays["terms"] == _END_OF_TERM)
    check_shapes(arrays, {"term_weights": ("float32", terms // 2)})
    return {name: arrays[name] for name in ("terms", "term_weights")}


def unpack_entries(arrays: Arrays) -> list[Entry]:
    packed = entries_among(arrays)
    terms, weights = unpack_strings(packed["terms"]), packed["term_weights"].tolist()
    given = (None if math.isnan(weight) else weight for weight in weights)
    return list(map(Entry, terms[::2], terms[1::2], given))


def unpack_terms(packed: Arrays) -> tuple[list[WordArray], NDArray[np.float32]]:
    """Unpack the sources, the targets and the weights, without making an object for each entry."""
    text = packed["terms"].tobytes().replace(b"\n", b" ").replace(bytes([_END_OF_TERM]), b"\n")
    terms, weights = WordArray(encode(text.decode("utf-8", "replace"))), packed["term_weights"]
    return [terms.take(np.arange(side, 2 * len(weights), 2)) for side in (0, 1)], weights


def _checked_concepts(file: InputFile) -> Iterator[Concept]:
    for concept in read_concepts(file):
        (sources, targets), forbidden = concept.terms, concept.forbidden
        if (len(sources) + len(forbidden[0])) * (
            len(targets) + len(forbidden[1])
        ) > MOST_PAIRS_IN_A_ROW:
            cause = f"its terms make over {MOST_PAIRS_IN_A_ROW:,} pairs. Give each term a row"
            raise UserError.at(file.name, concept.line, cause)
        yield concept


def _without(terms: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(term for term in dict.fromkeys(terms) if term not in unwanted)
