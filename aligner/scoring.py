"""Precision, recall, F and AER against gold links (Mihalcea and Pedersen 2003)."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.links import LinkFile, Links, check_against, link_keys, read_link_file
from bitext.text import TextSource, name_of
from bitext.vocabulary import TokenizedText, lengths_of

_log = logging.getLogger(__name__)

_SUSPICIOUS_GAIN = 15.0
"""Points of AER by which another reading of the gold must win before we warn."""


@dataclass(frozen=True)
class Scores:
    """Percentages, pooled over the corpus, and the counts behind them."""

    precision: float
    recall: float
    f: float
    aer: float
    found: int
    sure: int

    @classmethod
    def from_counts(cls, found: int, sure: int, found_sure: int, found_possible: int) -> "Scores":
        precision = 100 * found_possible / found if found else 0.0
        recall = 100 * found_sure / sure if sure else 0.0
        f = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        aer = 100 - 100 * (found_sure + found_possible) / (found + sure) if found else 100.0
        return cls(precision, recall, f, aer, found, sure)


def score(
    found: Links | TextSource,
    gold: TextSource,
    *,
    gold_base: int = 0,
    first_lines: bool = False,
    linked_only: bool = False,
    swap: bool = False,
    text: tuple[TokenizedText, TokenizedText] | None = None,
    encoding: str = "utf-8",
) -> Scores:
    """Score links against gold.

    `first_lines`: the gold covers only the first lines of `found`. `linked_only`: the gold is
    incomplete, so count only links between tokens that it links. `swap`: `found` has the target
    first. With `text`, links outside their sentences are refused.
    """
    found_name, gold_name = name_of(found, "the output"), name_of(gold, "the gold")  # type: ignore[arg-type]
    if found_name == gold_name == name_of("-"):
        raise UserError("only one of the two files can be standard input")
    reference = read_link_file(gold, gold_base, encoding)
    if not isinstance(found, Links):
        file = read_link_file(found, encoding=encoding)
        if file.has_possible_links and not reference.has_possible_links:
            _log.warning(f"{found_name} has possible links, as gold does. The gold goes second")
        links, open_ended = file.possible, file.numbered or not len(file.possible.source)
    else:
        links, open_ended = found, False
    if not len(reference.possible.source):
        raise UserError(f"{gold_name} has no links to score against")

    lines, gold_lines = len(links), len(reference.possible)
    common = min(lines, gold_lines)
    # Blank lines at the end of the longer file change nothing.
    if not open_ended and reference.possible.bounds[common] < len(reference.possible.source):
        raise UserError(f"{found_name} has {lines} lines but {gold_name} has {gold_lines}")
    if not first_lines and links.bounds[common] < len(links.source):
        raise UserError(
            f"{found_name} has {lines} lines but {gold_name} has {gold_lines}. "
            "If the gold covers only the first lines, add --first-lines"
        )
    links = (links.swapped() if swap else links).resized(gold_lines)

    if text is not None:
        check_against(reference.possible, *text, gold_name)
        check_against(links, *text, found_name)
    scores = _pooled(links, reference, linked_only)
    _warn_of_misread_gold(links, reference, gold_name, gold_base, linked_only, scores)
    return scores


def sentence_counts(found: Links, gold: LinkFile, linked_only: bool = False) -> NDArray[np.int64]:
    """For each line, the four counts that `Scores.from_counts` takes."""
    keys, line = found.keys(), found.line_numbers()
    counted = np.ones(len(keys), bool)
    if linked_only:
        gold_line, zero = gold.possible.line_numbers(), np.zeros(1, np.int64)
        for ours, theirs in (
            (found.source, gold.possible.source),
            (found.target, gold.possible.target),
        ):
            counted &= np.isin(link_keys(line, ours, zero), link_keys(gold_line, theirs, zero))
    hits = (counted, np.isin(keys, gold.sure.keys()), np.isin(keys, gold.possible.keys()))
    size, sure_hits, possible_hits = (np.bincount(line[hit], minlength=len(found)) for hit in hits)
    return np.column_stack([size, lengths_of(gold.sure.bounds), sure_hits, possible_hits])


def _pooled(found: Links, gold: LinkFile, linked_only: bool) -> Scores:
    return Scores.from_counts(*sentence_counts(found, gold, linked_only).sum(axis=0).tolist())


def _warn_of_misread_gold(
    found: Links, gold: LinkFile, name: str, base: int, linked_only: bool, scores: Scores
) -> None:
    possible = gold.possible
    if not base and not gold.numbered and possible.source.min() and possible.target.min():
        _log.warning(f"{name} never uses position 0. If it is 1-based, add --gold-base 1")
    if (swapped := _pooled(found.swapped(), gold, linked_only).aer) < scores.aer - _SUSPICIOUS_GAIN:
        _log.warning(
            f"{name} looks swapped: with source and target exchanged, AER would be "
            f"{swapped:.1f}. See --swap"
        )
