"""From the user's files to the prepared text that a system learns from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from bitext.arabic import clean
from bitext.errors import UserError
from bitext.links import Links, check_against, link_keys, read_links
from bitext.parallel import Bitext
from bitext.text import TextSource, name_of, read_lines
from bitext.vocabulary import TokenizedText, bounds_of, expand_ranges
from smt.hashing import run_keys
from smt.preparation import Preparer
from smt.preparation.languages import ARABIC, guess_language
from smt.preparation.preparer import Prepared
from smt.preparation.texts import concatenate, joined_lines, select_lines
from smt.training.settings import Settings

_log = logging.getLogger(__name__)
_LONGEST_RATIO = 9
_HELD_OUT_SHARE, _LEAST_HELD_OUT, _MOST_HELD_OUT = 0.05, 25, 1000
_LONGEST_HELD_OUT = 60


@dataclass(frozen=True)
class Corpus:
    preparers: tuple[Preparer, Preparer]
    pairs: Bitext
    """The training pairs in the model's tokens."""
    written: Bitext
    """The same tokens with no marks or escapes, for the aligner."""
    links: Links | None
    """The user's links, between those tokens."""
    target_text: TokenizedText
    """For the language model: the target side of all pairs not held out, and the extra text."""
    held_out: list[tuple[str, str]]
    """As the user wrote them."""


def prepare_corpus(
    raw: Bitext,
    mono: Sequence[TextSource],
    links: TextSource | None,
    settings: Settings,
    hold_out: bool,
    encoding: str,
) -> Corpus:
    given = None if links is None else _read_user_links(links, raw, encoding)
    usable = _usable_lines(raw, settings)
    held, withheld = _choose_held_out(raw, usable if hold_out else None, settings.seed)
    extra = TokenizedText.from_lines(chain.from_iterable(read_lines(m, encoding) for m in mono))
    source_preparer, target_preparer = _new_preparers(raw, settings)
    source_preparer, source = source_preparer.learn(raw.source, settings.bpe_merges)
    target_preparer, target = target_preparer.learn(
        concatenate(raw.target, extra), settings.bpe_merges
    )
    has_words = (np.diff(source.text.bounds) > 0) & (np.diff(target.text.bounds)[: len(raw)] > 0)
    kept = np.flatnonzero(usable & has_words & ~withheld)
    if not len(kept):
        raise UserError("no sentence pair is left to train on")
    held_sources = joined_lines(select_lines(raw.source, held))
    held_targets = joined_lines(select_lines(raw.target, held))
    return Corpus(
        (source_preparer, target_preparer),
        pairs=Bitext(select_lines(source.text, kept), select_lines(target.text, kept)),
        written=Bitext(select_lines(source.written, kept), select_lines(target.written, kept)),
        links=None if given is None else _carry_links(given, raw, source, target, kept),
        target_text=select_lines(target.text, np.flatnonzero(~np.pad(withheld, (0, len(extra))))),
        held_out=list(zip(held_sources, held_targets, strict=True)),
    )


def _new_preparers(raw: Bitext, settings: Settings) -> tuple[Preparer, Preparer]:
    source = settings.source_lang or guess_language(raw.source)
    target = settings.target_lang or guess_language(raw.target)
    if settings.segment == "clitics" and ARABIC not in (source, target):
        raise UserError("--segment clitics needs Arabic on one side. Try bpe or none")

    def segment(language: str) -> str:
        chosen = settings.segment or "clitics"
        return "none" if chosen == "clitics" and language != ARABIC else chosen

    return (
        Preparer(source, settings.tokenized, segment(source), fold_case=target == ARABIC),
        Preparer(target, settings.tokenized, segment(target)),
    )


def _usable_lines(raw: Bitext, settings: Settings) -> NDArray[np.bool_]:
    """Moses' cleaning: no empty side and, unless that has been done, none too long or lopsided."""
    lengths = (lambda text: np.diff(text.bounds)) if settings.tokenized else _words_by_line
    shorter, longer = np.sort([lengths(raw.source), lengths(raw.target)], axis=0)
    faults = {"with an empty side": shorter == 0}
    if not settings.tokenized:
        too_long = longer > settings.max_length
        lopsided = longer > _LONGEST_RATIO * shorter
        faults[f"over {settings.max_length} words (see --max-length)"] = too_long
        faults[f"with one side over {_LONGEST_RATIO} times the other"] = lopsided
    usable = np.ones(len(raw), bool)
    for reason, faulty in faults.items():
        if len(lines := np.flatnonzero(usable & faulty)):
            _log.info("left out %d pair(s) %s, first at line %d", len(lines), reason, lines[0] + 1)
        usable &= ~faulty
    return usable


def _words_by_line(raw: TokenizedText) -> NDArray[np.int64]:
    """As the tokeniser will count: a no-break space parts words, and a direction mark is none."""
    cleaned = clean("\t".join(raw.types)).split("\t")
    words = np.array([len(token.split()) for token in cleaned], np.int32)
    return np.diff(bounds_of(words[raw.ids])[raw.bounds])


def _choose_held_out(
    raw: Bitext, usable: NDArray[np.bool_] | None, seed: int
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The lines to tune on, and whether each line shares its source with one of those."""
    nothing = np.zeros(0, np.intp), np.zeros(len(raw), bool)
    if usable is None:
        return nothing
    lengths = np.diff(raw.source.bounds)
    keys = run_keys(raw.source.ids, raw.source.bounds[:-1], lengths)
    lines = np.flatnonzero(usable & (lengths <= _LONGEST_HELD_OUT))
    lines = np.sort(lines[np.unique(keys[lines], return_index=True)[1]])
    count = min(int(len(lines) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    if count < _LEAST_HELD_OUT:
        _log.info("too few pairs to hold any out, so the model is not tuned. --tune gives it some")
        return nothing
    _log.info("no --tune given, so %d pairs are held out of the corpus for tuning", count)
    held = np.sort(np.random.default_rng(seed).choice(lines, count, replace=False))
    return held, np.isin(keys, keys[held])


def _read_user_links(source: TextSource, raw: Bitext, encoding: str) -> Links:
    name, links = name_of(source, "the links"), read_links(source, encoding=encoding)
    if len(links) != len(raw):
        raise UserError(f"{name} has {len(links)} lines, but the corpus has {len(raw)}")
    check_against(links, raw.source, raw.target, name)
    return links


def _carry_links(
    links: Links, raw: Bitext, source: Prepared, target: Prepared, kept: NDArray[np.intp]
) -> Links:
    """Link every piece of a word to every piece of its partner, in the kept lines."""
    lines = links.line_numbers()

    def pieces(
        side: Prepared, words: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        first, end = side.origins.searchsorted([words, words + 1])
        return first - side.text.bounds[lines], (end - first) * np.isin(lines, kept)

    first_sources, sources = pieces(source, raw.source.bounds[lines] + links.source)
    first_targets, targets = pieces(target, raw.target.bounds[lines] + links.target)
    return link_blocks(
        kept.searchsorted(lines), first_sources, sources, first_targets, targets, len(kept)
    )


def link_blocks(
    lines: NDArray[np.integer],
    first_sources: NDArray[np.integer],
    sources: NDArray[np.integer],
    first_targets: NDArray[np.integer],
    targets: NDArray[np.integer],
    line_count: int,
) -> Links:
    """Link every token of each source run to every token of its target run."""
    sizes = sources * targets
    blocks = np.arange(len(sizes)).repeat(sizes)
    rows, columns = np.divmod(expand_ranges(np.zeros_like(sizes), sizes), targets[blocks])
    keys = link_keys(lines[blocks], first_sources[blocks] + rows, first_targets[blocks] + columns)
    return Links.from_keys(np.sort(keys), line_count)
