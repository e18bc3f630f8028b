"""The choice of pairs to learn from, and of those to hold out for tuning."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import is_among
from bitext.kernels.hashing import Keys, row_keys, run_keys
from bitext.languages import ARABIC
from bitext.text.vocabulary import TokenizedText, lengths_of, run_sums
from smt.translation.preparation.marking import HIDDEN, MARK, START
from smt.translation.training.raw import RawCorpus
from smt.translation.training.settings import TrainingSettings

_log = logging.getLogger(__name__)
_LONGEST_RATIO = 9
_LINES_FOR_ONE_HELD_OUT, _LEAST_HELD_OUT, _MOST_HELD_OUT = 20, 25, 1000
_LONGEST_HELD_OUT = 60


@dataclass(frozen=True)
class Selection:
    """Moses' cleaning, and the pairs that are held out for tuning."""

    settings: TrainingSettings
    words: tuple[NDArray[np.int32], NDArray[np.int32]]
    """How many words each type of the source counts as, and each of the target."""
    held_keys: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    held_lines: Sequence[int] = ()

    @classmethod
    def of(cls, raw: RawCorpus, settings: TrainingSettings, hold_out: bool) -> "Selection":
        """Report what is left out, and hold out the sources with the lowest seeded keys."""
        words = _words_in(raw.source.types, settings), _words_in(raw.target.types, settings)
        cleaning, counts, firsts = cls(settings, words), Counter[str](), dict[str, int]()
        keys, lines = np.zeros((2, 0), np.int64)
        for shard in raw.source.lines.shards():
            source, target = raw.source.read(shard), raw.target.read(shard)
            usable = np.ones(len(shard), bool)
            for reason, faulty in cleaning._faults(source, target).items():
                if len(found := np.flatnonzero(usable & faulty)):
                    counts[reason] += len(found)
                    firsts.setdefault(reason, shard.start + found[0] + 1)
                usable &= ~faulty
            if hold_out:
                found = np.flatnonzero(usable & (lengths_of(source.bounds) <= _LONGEST_HELD_OUT))
                keys, at = np.unique(
                    np.append(keys, cleaning._keys(source)[found]), return_index=True
                )
                at = at[: _LINES_FOR_ONE_HELD_OUT * _MOST_HELD_OUT]
                keys, lines = keys[: len(at)], np.append(lines, shard.start + found)[at]
        for reason, count in counts.items():
            _log.info("left out %d pair(s) %s, first at line %d", count, reason, firsts[reason])
        if (count := len(keys) // _LINES_FOR_ONE_HELD_OUT) >= _LEAST_HELD_OUT:
            _log.info("no --tune given, so %d pairs are held out of the corpus for tuning", count)
            return cls(settings, words, keys[:count], sorted(lines[:count].tolist()))
        if hold_out:
            _log.info(
                "too few pairs to hold any out, so the model is not tuned. --tune gives it some"
            )
        return cleaning

    def is_usable(self, source: TokenizedText, target: TokenizedText) -> NDArray[np.bool_]:
        return ~np.logical_or.reduce(list(self._faults(source, target).values()))

    def is_withheld(self, source: TokenizedText) -> NDArray[np.bool_]:
        """Whether each line is the source of a pair that is held out."""
        return is_among(self._keys(source), self.held_keys)

    def _faults(self, source: TokenizedText, target: TokenizedText) -> dict[str, NDArray[np.bool_]]:
        """Flag the pairs with an empty side and, in raw text, those too long or lopsided."""
        lengths = [
            run_sums(words.take(text.ids), text.bounds)
            for words, text in zip(self.words, (source, target), strict=True)
        ]
        shorter, longer = np.sort(lengths, axis=0)
        faults, most = {"with an empty side": shorter == 0}, self.settings.max_length
        if not self.settings.tokenized:
            lopsided = longer > _LONGEST_RATIO * shorter
            faults[f"over {most} words (see --max-length)"] = longer > most
            faults[f"with one side over {_LONGEST_RATIO} times the other"] = lopsided
        return faults

    def _keys(self, source: TokenizedText) -> Keys:
        keys = run_keys(source.ids, source.bounds[:-1], lengths_of(source.bounds))
        return row_keys(np.column_stack([np.full_like(keys, self.settings.seed), keys]))


def _words_in(types: list[str], settings: TrainingSettings) -> NDArray[np.int32]:
    """Count each type's words. A no-break space parts words, and a direction mark is none."""
    words = np.ones(len(types), np.int32)
    if not settings.tokenized:
        odd = [number for number, token in enumerate(types) if not token.isalnum()]
        text = MARK.sub(_as_counted, "\t".join(types[number] for number in odd))
        cleaned = ARABIC.clean(text).split("\t")
        words[odd] = [len(token.split()) for token in cleaned[: len(odd)]]
    return words


def _as_counted(mark: re.Match[str]) -> str:
    return "" if mark[0].startswith(START + HIDDEN) else "0"
