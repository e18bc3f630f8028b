"""Learning a `FactoredModel` from the links of a corpus, shard by shard."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.grouping import best_of_each
from bitext.runtime.spooling.lines import SpooledText
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import join_keys, number_strings, split_keys
from smt.translation.morphology import model
from smt.translation.morphology.factors import factor_of, read_alone
from smt.translation.morphology.model import FactoredModel, Records, template_of
from smt.translation.phrases import LinkedCorpus
from smt.translation.phrases.lexical import LinkCounts
from smt.translation.phrases.linked_text import LinkedSide
from smt.translation.preparation import Preparer
from smt.translation.preparation.classes import key_of

Ints = NDArray[np.int32]

_NO_LEMMA = _NO_WORD = 0
_COMMONEST_WORDS = 60
_LEAST_FUNCTION_WORD_COUNT = 20
_MOST_TRANSLATIONS, _MOST_FORMS = 4, 16
_DISCOUNT = 0.5
_LEAST_TEMPLATE_COUNT, _LEAST_TEMPLATE_SHARE = 5, 0.004
_MOST_TYPICAL_COUNT = 300  # Commoner words have habits of their own, which rare ones don't share.
_FACTOR_BITS = 24


@dataclass(frozen=True)
class _Vocabulary:
    """Each word's lemma and factor, or else its number among the function words."""

    words: list[str]
    counts: NDArray[np.int64]
    lemmas: list[str]
    lemma_ids: Ints
    factors: list[str]
    factor_ids: Ints
    function_words: list[str]
    function_ids: Ints

    @classmethod
    def of(cls, words: list[str], counts: NDArray[np.int64], preparer: Preparer) -> "_Vocabulary":
        lemmas, is_nominal = read_alone(words, preparer.rules)
        function_words, function_ids = [""], np.zeros(len(words), np.int32)
        for n in np.argsort(-counts, kind="stable")[:_COMMONEST_WORDS].tolist():
            is_function = (lemmas[n] and not is_nominal[n]) or preparer.segmentation.binds(
                words[n]
            )[1]
            if is_function and counts[n] >= _LEAST_FUNCTION_WORD_COUNT:
                lemmas[n], function_ids[n] = "", len(function_words)
                function_words.append(words[n])
        factors, factor_ids = number_strings(map(factor_of, preparer.rules.fold_all(words), lemmas))
        names, ids = number_strings(["", *lemmas])
        return cls(words, counts, names, ids[1:], factors, factor_ids, function_words, function_ids)


class _Counts(NamedTuple):
    lemmas: LinkCounts
    templates: LinkCounts
    """A template is its function word's number, then `_FACTOR_BITS` bits of its factor's."""

    def plus(self, other: "_Counts") -> "_Counts":
        return _Counts(self.lemmas.plus(other.lemmas), self.templates.plus(other.templates))


def train_factored_model(
    corpus: LinkedCorpus,
    target_text: SpooledText,
    preparers: tuple[Preparer, Preparer],
    workers: Workers,
) -> FactoredModel:
    """Learn from the corpus's links. `target_text` gives further forms of the target's lemmas."""
    seen = dict.fromkeys(corpus.target.types, 1)  # These keep their numbers.
    in_text = zip(target_text.types, target_text.counts.tolist(), strict=True)
    seen |= {word: count for word, count in in_text if count > 1}
    texts = (corpus.source.types, corpus.source.counts), (list(seen), np.array([*seen.values()]))
    source, target = (_Vocabulary.of(*text, p) for text, p in zip(texts, preparers, strict=True))
    count = partial(_count_links, corpus, source, target)
    counts = workers.total("counting lemmas", count, corpus.source.lines.shards(), _Counts.plus)
    lemma_pairs = _lemma_pairs(counts.lemmas)
    templates, template_pairs = _template_pairs(counts.templates, source)
    form_words, forms = _forms(target, lemma_pairs["target"], preparers[1])
    keys = np.fromiter(map(key_of, source.words), np.int64, len(source.words))
    order = keys.argsort(kind="stable")
    return FactoredModel(
        source.lemmas,
        templates,
        target.function_words,
        form_words,
        lemma_pairs,
        template_pairs,
        forms,
        keys[order],
        source.counts[order].astype(np.int64),
    )


def _count_links(
    corpus: LinkedCorpus, source: _Vocabulary, target: _Vocabulary, lines: range
) -> _Counts:
    """Count the links between two content words that have no other such link."""
    left, right = corpus.read(lines)
    here, there = left.link_owners(), left.partners
    lemmas = source.lemma_ids[left.words[here]], target.lemma_ids[right.words[there]]
    kept = np.flatnonzero((lemmas[0] != _NO_LEMMA) & (lemmas[1] != _NO_LEMMA))
    for_source, for_target = (np.bincount(own[kept])[own[kept]] for own in (here, there))
    kept = kept[(for_source == 1) & (for_target == 1)]
    lemma_keys = join_keys(lemmas[0][kept], lemmas[1][kept])

    kept = kept[source.counts[left.words[here[kept]]] <= _MOST_TYPICAL_COUNT]
    here, there = here[kept], there[kept]
    factors = source.factor_ids[left.words[here]], target.factor_ids[right.words[there]]
    before = _function_word_before(left, here, source)
    # An unlinked word goes with the source word, and a linked one only if it stays in the pair.
    stays = (left.lowest[here - 1] >= there - 1) & (left.highest[here - 1] <= there)
    template_keys = []
    for reach, own, chosen in (0, 0 * before, slice(None)), (1, before, stays & (before > 0)):
        is_own = (right.lowest[there - 1] >= here - reach) & (right.highest[there - 1] <= here)
        is_own &= right.highest[there - 1] >= 0
        other = _function_word_before(right, there, target) * is_own
        keys = join_keys(own << _FACTOR_BITS | factors[0], other << _FACTOR_BITS | factors[1])
        template_keys.append(keys[chosen])
    every = lemma_keys, np.concatenate(template_keys)
    return _Counts(*(LinkCounts(*np.unique(keys, return_counts=True)) for keys in every))


def _function_word_before(side: LinkedSide, positions: Ints, vocabulary: _Vocabulary) -> Ints:
    opens_line = np.isin(positions, side.line_bounds)
    return np.where(opens_line, _NO_WORD, vocabulary.function_ids[side.words[positions - 1]])


def _lemma_pairs(links: LinkCounts) -> Records:
    pairs = np.zeros(len(links.pairs), model.LEMMA_PAIR)
    pairs["source"], pairs["target"] = split_keys(links.pairs)
    for score, given in ("forward", "source"), ("backward", "target"):
        totals = np.bincount(pairs[given], links.counts)[pairs[given]]
        pairs[score] = (links.counts - _DISCOUNT) / (totals + _DISCOUNT)
    return pairs[best_of_each(pairs["source"], links.counts, _MOST_TRANSLATIONS)]


def _template_pairs(links: LinkCounts, source: _Vocabulary) -> tuple[list[str], Records]:
    """Return the names of the source's templates, and their usual translations."""
    own, other = split_keys(links.pairs)
    templates, numbers = np.unique(own, return_inverse=True)
    totals = np.bincount(numbers, links.counts)[numbers]
    pairs = np.zeros(len(numbers), model.TEMPLATE_PAIR)
    pairs["before"], factors = np.divmod(other, 1 << _FACTOR_BITS)
    pairs["key"], pairs["probability"] = join_keys(numbers, factors), links.counts / totals
    pairs = pairs[
        (totals >= _LEAST_TEMPLATE_COUNT) & (pairs["probability"] > _LEAST_TEMPLATE_SHARE)
    ]
    names = [
        template_of(source.function_words[before], source.factors[factor])
        for before, factor in (divmod(n, 1 << _FACTOR_BITS) for n in templates.tolist())
    ]
    return names, pairs[pairs["key"].argsort(kind="stable")]


def _forms(target: _Vocabulary, lemmas: Ints, preparer: Preparer) -> tuple[list[str], Records]:
    """Return the commonest forms of these lemmas, each in its usual case."""
    is_usual = [preparer.cases.get(word.lower(), word) == word for word in target.words]
    rows = np.flatnonzero(np.isin(target.lemma_ids, lemmas) & np.array(is_usual, bool))
    rows = rows[best_of_each(target.lemma_ids[rows], target.counts[rows], _MOST_FORMS)]
    forms = np.zeros(len(rows), model.FORM)
    forms["lemma"], forms["factor"] = target.lemma_ids[rows], target.factor_ids[rows]
    counts = target.counts[rows]
    shares = np.bincount(forms["factor"], counts)[forms["factor"]] / counts.sum()
    # The root and the floor keep one lemma's few occurrences from overruling the template.
    forms["weight"] = np.sqrt(counts / (shares + 1e-3))
    return [target.words[row] for row in rows.tolist()], forms
