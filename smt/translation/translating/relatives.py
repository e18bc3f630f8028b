"""Translating an unknown word through its relatives: other forms of it that a model knows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.hashing import row_keys
from bitext.languages import ARABIC, ENGLISH
from bitext.segmenter.clitics import load_clitics
from bitext.storage.model_folders import unpack_strings
from smt.translation.decoder import Guess, Model, Token
from smt.translation.decoder.job import target_keys
from smt.translation.preparation import Preparer
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.translating.given import ARTICLE

_RULES = TEXT_RULES["relatives"]
_MOST_RELATIVES, _MOST_TRANSLATIONS = 2, 5
_SHORTEST_STEM, _SHORTEST_JOINED = 3, 7
_LEAST_WEIGHT = 0.2


@dataclass(frozen=True)
class Relatives:
    model: Model
    word_keys: NDArray[np.int64] | None
    source: Preparer
    target: Preparer

    def translations(self, token: Token) -> list[Guess]:
        """Translate a word as the table does its nearest relatives, or else by the lexicon."""
        word = token.written.lower()
        forms = dict.fromkeys(self._forms(word, token.lemma.lower() or word))
        known = filter(None, map(self.in_table, forms))
        found = [guess for guesses in islice(known, _MOST_RELATIVES) for guess in guesses]
        return found or self._recut(word) or self._in_lexicon(token)

    def in_table(self, word: str) -> list[Guess]:
        """A word's best translations. A probability is the geometric mean of a pair's scores."""
        table = self.model.table
        if word not in table.source_ids:
            return []
        key = row_keys(np.array([[table.source_ids[word]]], np.int32))
        first, size = table.find(key)[0]
        rows = np.arange(first, first + size, dtype=np.int32)
        if self.word_keys is not None:
            rows = rows[target_keys(table, rows, self.word_keys) == 0]
        means = table.scores[rows, :4].prod(1, np.float64) ** (1 / 4)
        best, text = np.argsort(-means, kind="stable")[:_MOST_TRANSLATIONS], table.text
        places = table.pairs[["target_start", "target_length"]][rows[best]].tolist()
        return [
            Guess([text.target_words[n] for n in text.target[start : start + length]], mean)
            for (start, length), mean in zip(places, means[best].tolist(), strict=True)
        ]

    def _forms(self, word: str, lemma: str) -> Iterator[str]:
        """Other spellings and inflections, nearest first."""
        rules = _RULES.get(ARABIC.code if self.source.rules.is_arabic else self.source.rules.code)
        if not rules:
            return
        article, endings = rules.get("article", ""), ["", *rules["endings"].split()]
        bare = word.removeprefix(article)
        stems = [bare.removesuffix(ending) for ending in endings[1:] if bare.endswith(ending)]
        stems = [stem for stem in (lemma, bare, *stems) if len(stem) >= _SHORTEST_STEM]
        respelled = [
            bare[:at] + new + bare[at + 1 :]
            for letters in rules.get("confused", ())
            for at in (0, len(bare) - 1)
            if bare[at : at + 1] in letters
            for new in letters
        ]
        inflected = [stem + ending for stem in stems for ending in endings]
        articles = [article, ""] if bare != word else ["", article]
        for form, prefix in product([bare, *respelled, lemma, *inflected], articles):
            yield self.source.cases.get(prefix + form, prefix + form)

    def _recut(self, word: str) -> list[Guess]:
        """Into English, take off clitics that the segmenter left on, or part two joined words."""
        if not (self.source.rules.is_arabic and self.target.rules.code == ENGLISH.code):
            return []
        clitics, glosses = load_clitics(), TEXT_RULES["english_clitics"]
        prefixes = [p for p in clitics.prefixes if word.startswith(p.letters + p.before)]
        suffixes = [s for s in clitics.suffixes if word.endswith(s.written + s.letters)]
        for prefix, suffix in product(prefixes, suffixes):
            end = len(word) - len(suffix.written + suffix.letters)
            stem = prefix.free + word[len(prefix.letters) : end] + suffix.free
            if len(stem) >= _SHORTEST_STEM and (found := self.in_table(stem)):
                marked = [*(f"{form}+" for form in prefix.forms), *(f"+{f}" for f in suffix.forms)]
                before = [glosses[clitic] for clitic in marked if clitic in glosses]
                return [guess._replace(words=before + guess.words) for guess in found]
        for cut in range(_SHORTEST_STEM, len(word) - 1) if len(word) >= _SHORTEST_JOINED else ():
            left, right = self.in_table(word[:cut]), self.in_table(word[cut:])
            if left and right and _may_end_a_word(word[:cut], word[cut:]):
                return [
                    Guess(a.words + b.words, float(np.multiply(a.probability, b.probability)))
                    for a, b in product(left[:2], right[:2])
                ]
        return []

    def _in_lexicon(self, token: Token) -> list[Guess]:
        pair = self.source.rules, self.target.rules
        codes = tuple(ARABIC.code if language.is_arabic else language.code for language in pair)
        if sorted(codes) != [ARABIC.code, ENGLISH.code]:
            return []
        lexicon = _shipped_lexicon(codes[0] == ARABIC.code)
        forms = token.written.lower(), token.lemma.lower()
        entries = next(filter(None, map(lexicon.get, forms)), [])[:_MOST_TRANSLATIONS]
        if not entries:
            return []
        terms = [term for term, _ in entries]
        if token.is_definite:
            terms = [
                ARTICLE * (term.isalpha() and not term.startswith(ARTICLE)) + term for term in terms
            ]
        tokens = self.target.prepare_names(terms)
        return [Guess(words, weight) for words, (_, weight) in zip(tokens, entries, strict=True)]


def _may_end_a_word(left: str, right: str) -> bool:
    """A foreign name can often be cut into two short words, so one of them must be unmistakable."""
    article = _RULES[ARABIC.code]["article"]
    return left.endswith(tuple(_RULES[ARABIC.code]["final_letters"])) or any(
        part.startswith(article) and len(part) > len(article) + _SHORTEST_STEM
        for part in (left, right)
    )


class _ShippedLexicon:
    """The aligner's lexicon, searched by hashes, since a dictionary of it is slow to build."""

    def __init__(self, from_arabic: bool) -> None:
        from aligner.pipeline.pretrained import Pretrained

        entries = Pretrained.shipped().entries
        terms, self._weights = unpack_strings(entries["terms"]), entries["term_weights"]
        self._english, self._arabic = terms[::2], terms[1::2]
        self._words = self._arabic if from_arabic else self._english
        self._translations = self._english if from_arabic else self._arabic
        self._hashes = np.fromiter(map(hash, self._words), np.int64, len(self._words))

    def get(self, word: str) -> list[tuple[str, float]]:
        """Return a word's translations with their weights, best first."""
        return [
            (self._translations[row], weight)
            for row in np.flatnonzero(self._hashes == hash(word)).tolist()
            if self._words[row] == word and not self._arabic[row].isascii()
            if (weight := float(self._weights[row])) >= _LEAST_WEIGHT
        ]


_shipped_lexicon = cache(_ShippedLexicon)
