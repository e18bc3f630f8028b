"""Name pairs made ready for a backend that learns all it knows from them."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from zlib import crc32

from bitext.errors import UserError
from bitext.storage.digests import hash_lines
from fsa_translit.automaton.alphabet import Ints
from fsa_translit.automaton.rules import Rules, read_rules
from fsa_translit.automaton.training import digests_of
from fsa_translit.names.files import NamePair
from fsa_translit.names.writing import RuleWriting, WordCounts, Writing, choose_writing

_log = logging.getLogger(__name__)
_ONE_HELD_OUT_IN, _MOST_HELD_OUT = 20, 1000
_FEWEST_NATIVE_WORDS = 2000


@dataclass(frozen=True)
class TrainingData:
    """Pairs of names, and the pairs of words and of stems that they hold."""

    writing: Writing
    pairs: list[NamePair]
    frequencies: Mapping[str, float]
    words: WordCounts
    stems: WordCounts
    dev_words: WordCounts
    variant_costs: Ints
    native_words: frozenset[tuple[str, str]] = frozenset()
    """The pairs of words, dev included, that are marked as native, unless they are too few."""

    @classmethod
    def of(
        cls,
        pairs: Iterable[NamePair],
        dev: Iterable[NamePair] | None = None,
        frequencies: Mapping[str, float] | None = None,
        rules: Rules | None = None,
    ) -> "TrainingData":
        """With no `dev`, a twentieth of the pairs are held out, up to 1,000.

        With no `rules`, the shipped ones are used if they suit the pairs' letters.
        """
        pairs = sorted(pair for pair in pairs if pair.weight > 0)
        writing = RuleWriting(rules) if rules else choose_writing(pairs, read_rules())
        if not isinstance(writing, RuleWriting):
            _log.info("using the pairs' own letters, and no rules for Arabic and Latin particles")
        if dev is None:
            pairs, dev = _hold_out(pairs)
        dev = [pair._replace(weight=1) for pair in dev]
        words, stems, uses = writing.word_pairs(pairs)
        dev_words = writing.word_pairs(dev)[0]
        if not words:
            raise UserError("there is nothing to learn from. Each pair must be one name, twice")
        if not dev_words:
            raise UserError("no dev pair is one name in the two scripts of the training pairs")
        _log.info("learning from %d pairs of words, with %d for dev", len(words), len(dev_words))
        costs = writing.variant_costs(uses, len(words))
        marked = writing.word_pairs(pair for pair in [*pairs, *dev] if pair.native)[0]
        native = frozenset(marked if len(marked) >= _FEWEST_NATIVE_WORDS else ())
        return cls(writing, pairs, frequencies or {}, words, stems, dev_words, costs, native)

    @property
    def digests(self) -> dict[str, str]:
        dev = hash_lines(map("\t".join, sorted(self.dev_words)))
        return digests_of(self.pairs, self.frequencies) | {"dev": dev}


def _hold_out(pairs: list[NamePair]) -> tuple[list[NamePair], list[NamePair]]:
    """The rarest pairs go first, since the model should know the common ones by heart."""
    size = min(len(pairs) // _ONE_HELD_OUT_IN, _MOST_HELD_OUT)
    shuffled = sorted(pairs, key=lambda pair: (pair.weight, crc32(pair.arabic.encode())))
    return sorted(shuffled[size:]), shuffled[:size] or pairs
