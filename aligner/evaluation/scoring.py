"""Precision, recall, F and AER against gold links (Mihalcea and Pedersen 2003)."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.link_files import NO_LINKS
from bitext.links import LinkFile, Links, check_against, link_keys, read_link_file
from bitext.runtime.workers import map_shards
from bitext.text.lines import TextSource, check_one_stdin, is_at_hand, name_of

if TYPE_CHECKING:
    from bitext.text.vocabulary import TokenizedText

Floats = NDArray[np.float64]

_log = logging.getLogger(__name__)

_SUSPICIOUS_GAIN = 15.0
"""Points of AER by which another reading of the gold must win before we warn."""
_PAIRS_TO_TRY_SWAPPED = 2_000


@dataclass(frozen=True)
class Scores:
    """Percentages, pooled over the corpus, and the counts behind them."""

    precision: float
    recall: float
    f: float
    aer: float
    found: int
    sure: int


class Percentages(NamedTuple):
    precision: Floats
    recall: Floats
    f: Floats
    aer: Floats


class Gold(NamedTuple):
    """Links that are taken to be right, and what messages call them."""

    links: LinkFile
    name: str

    def without_unlabelled_end(self) -> "Gold":
        """Drop the empty lines after the last labelled one, as the viewer's files have."""
        file, size = self.links, int(np.flatnonzero(self.links.labelled).max(initial=-1)) + 1
        shorter = replace(file, sure=file.sure.resized(size), possible=file.possible.resized(size))
        return Gold(shorter, self.name)


def score(
    found: Links | TextSource,
    gold: TextSource,
    *,
    gold_base: int = 0,
    first_lines: bool = False,
    linked_only: bool = False,
    swap: bool = False,
    text: "tuple[TokenizedText, TokenizedText] | None" = None,
    encoding: str = "utf-8",
) -> Scores:
    """Score links against the pairs that the gold labels.

    Args:
        found: The links to score, as a path, as lines or as `Links`.
        gold: The right links. An empty line leaves its pair unlabelled, and the pair is not
            scored. The word `none` labels a pair as having no links.
        gold_base: The number that the gold gives to the first token, 0 or 1.
        first_lines: The gold covers only the first lines of `found`.
        linked_only: The gold is incomplete, so count only links between tokens that it links.
        swap: `found` has the target position first.
        text: The two sides. If they are given, links outside their sentences are refused.
        encoding: The encoding of the files.
    """
    check_one_stdin(found, gold)
    readings: list[Callable[[], Any]] = [
        partial(read_gold, gold, gold_base, encoding),
        partial(_as_file, found, encoding),
    ]
    # A thread that waited for a pipe could not be stopped by Ctrl-C.
    threads = None if not isinstance(found, Links) and is_at_hand(found) and is_at_hand(gold) else 1
    reference, output = map_shards(lambda read: read(), readings, threads)
    links = _lines_of_gold(output, _name_of_output(found), reference, first_lines)
    links = links.swapped() if swap else links
    if text is not None:
        check_against(reference.links.possible, *text, reference.name)
        check_against(links, *text, _name_of_output(found))
    labelled = reference.links.labelled
    if np.diff(links.bounds)[~labelled].any():
        _log.info(
            f"{reference.name} labels {labelled.sum():,} of its {len(labelled):,} pairs, and only "
            f"those are scored. A pair that has no links is labelled by the word '{NO_LINKS}'"
        )
    _warn_if_swapped(links, reference, linked_only)
    return _pooled(links, reference.links, linked_only)


def _warn_if_swapped(links: Links, gold: Gold, linked_only: bool) -> None:
    """Score the first labelled pairs both ways round."""
    end = int(np.flatnonzero(gold.links.labelled)[:_PAIRS_TO_TRY_SWAPPED][-1]) + 1
    start = LinkFile(gold.links.sure.resized(end), gold.links.possible.resized(end))
    aer, swapped = (
        _pooled(way, start, linked_only).aer
        for way in (links.resized(end), links.resized(end).swapped())
    )
    if swapped < aer - _SUSPICIOUS_GAIN:
        _log.warning(
            f"{gold.name} looks swapped: with source and target exchanged, AER would be "
            f"{'about ' * (end < len(links))}{swapped:.1f}. See --swap"
        )


def read_gold(source: TextSource, base: int, encoding: str) -> Gold:
    name, file = name_of(source, "the gold"), read_link_file(source, base, encoding)
    possible = file.possible
    if not file.labelled.any():
        raise UserError(f"{name} has no links to score against")
    uses_zero = not (possible.source.all() and possible.target.all())
    if not base and file.style == "links" and len(possible.source) and not uses_zero:
        _log.warning(f"{name} never uses position 0. If it is 1-based, add --gold-base 1")
    return Gold(file, name)


def read_output(found: Links | TextSource, gold: Gold, first_lines: bool, encoding: str) -> Links:
    """Read an aligner's links for exactly the gold's lines."""
    name = _name_of_output(found)
    if name == gold.name == name_of("-"):
        raise UserError("only one of the two files can be standard input")
    return _lines_of_gold(_as_file(found, encoding), name, gold, first_lines)


def _as_file(found: Links | TextSource, encoding: str) -> LinkFile:
    if isinstance(found, Links):
        return LinkFile(found, found)
    file = read_link_file(found, encoding=encoding)
    # A WPT03 file without links is empty, so nothing shows its format.
    return file if len(file.possible.source) else replace(file, style="wpt")


def _lines_of_gold(file: LinkFile, name: str, gold: Gold, first_lines: bool) -> Links:
    links, wanted = file.possible, gold.links.possible
    if not len(links):
        _log.warning(f"{name} is empty")
    if file.has_possible_links and not gold.links.has_possible_links:
        _log.warning(f"{name} has possible links, as gold does. The gold goes second")
    # Blank lines at the end of the longer file change nothing.
    common = min(len(links), len(wanted))
    unequal = f"{name} has {len(links)} lines but {gold.name} has {len(wanted)}"
    if not file.numbered and gold.links.labelled[common:].any():
        raise UserError(unequal)
    if not first_lines and links.bounds[common] < len(links.source):
        raise UserError(f"{unequal}. If the gold covers only the first lines, add --first-lines")
    return links.resized(len(wanted))


def sentence_counts(found: Links, gold: LinkFile, linked_only: bool = False) -> NDArray[np.int64]:
    """Count links in each pair that the gold labels.

    The columns are the links found, the sure links, the links found that are sure, and the links
    found that are sure or possible.
    """
    if linked_only:
        lines, gold_lines, zero = (
            found.line_numbers(),
            gold.possible.line_numbers(),
            np.zeros(1, int),
        )
        sides = (found.source, gold.possible.source), (found.target, gold.possible.target)
        is_linked = (
            np.isin(link_keys(lines, a, zero), link_keys(gold_lines, b, zero)) for a, b in sides
        )
        found = found.only(np.logical_and(*is_linked))
    sure = found.count_shared(gold.sure)
    possible = found.count_shared(gold.possible) if gold.has_possible_links else sure
    counts = np.column_stack([np.diff(found.bounds), np.diff(gold.sure.bounds), sure, possible])
    return counts[gold.labelled]


def summarise(sums: Floats) -> Percentages:
    """Turn sums of `sentence_counts`, along the last axis, into scores. 0 of 0 counts as 0."""
    found, sure, found_sure, found_possible = np.moveaxis(sums, -1, 0)
    precision, recall = found_possible / np.maximum(found, 1), found_sure / np.maximum(sure, 1)
    f = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    aer = 1 - (found_sure + found_possible) / np.maximum(found + sure, 1)
    return Percentages(100 * precision, 100 * recall, 100 * f, 100 * aer)


def _pooled(found: Links, gold: LinkFile, linked_only: bool) -> Scores:
    sums = sentence_counts(found, gold, linked_only).sum(axis=0)
    precision, recall, f, aer = map(float, summarise(sums))
    return Scores(precision, recall, f, aer, int(sums[0]), int(sums[1]))


def _name_of_output(found: Links | TextSource) -> str:
    return "the output" if isinstance(found, Links) else name_of(found, "the output")
