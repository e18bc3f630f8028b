"""Deciding which dictionary words a written word may be a form of."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property, partial
from os.path import commonprefix
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.morphology import ANY_CLASS, CLASSES, morphology_of
from aligner.analysis.spelling import Spellings
from aligner.lexicon.phrases import family_keys
from aligner.mining.running_text import RunningText, Word
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import HYPHENS, Role, are_among, grammar_of
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.code_points import decode
from bitext.text.folding import fold_words
from bitext.text.word_array import WordArray

Value = TypeVar("Value")

Pairs = Sequence[tuple[Word, Word]]
"""Words of a text, each with a word of a term."""

_NOMINAL = CLASSES["noun"] | CLASSES["adjective"]
_FUNCTION_TAGS = frozenset(["ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"])
_SHORTEST_STEM = 3
_LONG_WORD = 5  # Two words of this many letters and the same consonants are spellings of one.
_FAMILIAR = 10  # A word that general text has this often is one that the analyser knows.
# Without an analyser, an ending is taken to be a word's last few letters.
_STRICT_ENDING, _LOOSE_ENDING = 2, 4


class _Memo(dict[str, Value]):
    """The answers of a function that is much faster on many words at once than on each."""

    def __init__(self, function: Callable[[list[str]], Iterable[Value]]) -> None:
        self._function = function

    def __missing__(self, word: str) -> Value:
        self.fill([word])
        return self[word]

    def fill(self, words: Iterable[str]) -> None:
        if new := [word for word in set(words) if word not in self]:
            self.update(zip(new, self._function(new), strict=True))


class Inflections:
    """Decides whether a word of a text is a form of a word of a term, in one language.

    It remembers its answers, so it is made for one search.
    """

    def __init__(self, language: Language) -> None:
        self._language, self._grammar = language, grammar_of(language)
        self._inflects = bool(language.rules("morphology"))
        self.has_spaces = not language.cuts_characters
        self._folded, self._keys = _Memo(language.fold_all), _Memo(self._list_keys)
        self.key = self._keys.__getitem__
        self.role = cache(self._role)
        self.term_keys = cache(self._term_keys)
        self.text_keys = cache(self._text_keys)
        self._families = _Memo(lambda words: family_keys(language.fold_all(words)))
        self._cuts = cache(self._list_cuts)
        classes = CLASSES["noun"], _NOMINAL, ANY_CLASS
        self._lemmas = {each: _Memo(partial(self._list_lemmas, each)) for each in classes}
        self._without_endings = cache(self._list_without_endings)
        self._skeletons = cache(self._list_skeletons)

    def prepare(self, words: Collection[Word]) -> None:
        """Work out together what `role` and `text_keys` would for each of these words by itself."""
        self._folded.fill(word.stem for word in words)
        self._keys.fill(form for word in words for form in (word.stem, word.lemma, word.written))
        if self._inflects:
            unread = filter(self._may_be_unread_plural, words)
            self._lemmas[CLASSES["noun"]].fill(self._folded[word.stem] for word in unread)

    def may_have_keys(self, text: RunningText, keys: Collection[str]) -> NDArray[np.bool_]:
        """Rule out at once most of the distinct words whose `text_keys` have none of these."""
        forms, ids = WordArray.joined([text.stems, text.lemmas]).numbered()
        stems = fold_words(text.stems, self._language)
        is_key = are_among(list(self._list_keys(forms.strings)), list(keys))
        found = is_key[ids].reshape(2, -1).any(axis=0)
        # Clitics and endings leave the inside of a stem as it is.
        inside = {key[a:b] for key in keys for b in range(len(key) + 1) for a in range(b + 1)}
        end = (stems.lengths - _STRICT_ENDING).clip(0)
        is_inside = are_among(stems.cut(end.clip(max=1), end), list(inside))
        if not self._inflects:
            return found | is_inside
        endings = WordArray.of(self._noun_endings)
        may_be_plural = np.equal(*ids.reshape(2, -1)) & (stems.affix_lengths(endings, 0, True) > 0)
        return found | may_be_plural | (is_inside & text.has_clitics)

    def consonants(self, term: Word) -> str:
        """List the letters of which any form of `term` has nearly all. It is none if not known."""
        stem = self._folded[term.stem] * self._inflects
        return "".join(set(stem).intersection(self._grammar.translation_keys([stem])[0]))

    def are_forms(self, pairs: Pairs) -> list[bool]:
        """Say whether each word is its term with clitics, or in another number or case."""
        self.prepare({word for word, _ in pairs})
        return [self._is_form(*pair) for pair in pairs]

    def may_be_forms(self, pairs: Pairs, is_plural: bool = False) -> list[bool]:
        """Say whether any pattern of inflection leads from one to the other, or both to a third.

        If the words translate plurals, they need only have their terms' consonants.
        """
        found = self.are_forms(pairs)
        left = [n for n, is_form in enumerate(found) if not is_form]
        if not self._inflects:
            for n in left if self.has_spaces else ():
                found[n] = _share_a_stem(*(self.key(word.stem) for word in pairs[n]))
            return found
        left = [n for n in left if pairs[n][0].tag not in _FUNCTION_TAGS]
        for n in left:
            found[n] = self._differs_in_pattern(*pairs[n], is_plural)
        left = [n for n in left if not found[n]]
        self._lemmas[ANY_CLASS].fill(cut for n in left for cut in self._cuts(pairs[n][0]))
        self._lemmas[_NOMINAL].fill(form for n in left for form in self._term_forms(pairs[n][1]))
        for n in left:
            found[n] = self._is_lemma_of_either(*pairs[n])
        return found

    def _is_form(self, word: Word, term: Word) -> bool:
        """The segmenter may have cut `word` wrongly, so other cuts are tried too."""
        keys, is_content = self.term_keys(term), word.tag not in _FUNCTION_TAGS
        if word.pronoun and not is_content:  # إليه is not آلية.
            return self.key(word.stem) in keys
        if self._inflects and is_content and self.key(term.lemma) in self.text_keys(word):
            return True
        return not (keys.isdisjoint(self.text_keys(word)) and keys.isdisjoint(self._cuts(word)))

    def _differs_in_pattern(self, word: Word, term: Word, is_plural: bool) -> bool:
        """Whether the two have the same consonants, or differ only in their endings."""
        if any(self._skeletons(word) & self._skeletons(term)) and (
            is_plural
            or min(len(word.stem), len(term.stem)) >= _LONG_WORD
            or self._grammar.matching("plural", [word.stem])[0]
        ):
            return True
        ours, theirs = map(self._without_endings, (self._cuts(word), self._term_forms(term)))
        return not ours.isdisjoint(theirs)

    def _is_lemma_of_either(self, word: Word, term: Word) -> bool:
        ours, theirs = self._cuts(word), self._term_forms(term)
        wanted = theirs | {self.key(term.lemma)}
        return any(not self._lemmas[ANY_CLASS][cut].isdisjoint(wanted) for cut in ours) or any(
            not self._lemmas[_NOMINAL][form].isdisjoint(ours) for form in theirs
        )

    def _term_forms(self, term: Word) -> frozenset[str]:
        return self.term_keys(term) | {self.key(term.stem)}

    def are_related(self, pairs: Pairs) -> list[bool]:
        """Say whether one is derived from the other, as a verbal noun is from its verb."""
        self._families.fill(form for pair in pairs for it in pair for form in (it.stem, it.lemma))
        return [self._is_related(*pair) for pair in pairs]

    def _is_related(self, word: Word, term: Word) -> bool:
        if not self._inflects or word.tag in _FUNCTION_TAGS - {"PART"}:
            return False
        ours, theirs = ({self._families[it.stem], self._families[it.lemma]} for it in (word, term))
        has_consonants = word.tag != "PART" and self._skeletons(word) & self._skeletons(term)
        return bool(ours & theirs or has_consonants)

    def _list_keys(self, words: list[str]) -> Iterable[str]:
        folded = self._language.fold_all(words)
        variants = self._grammar.variant_keys(folded)
        return (variant or word for variant, word in zip(variants, folded, strict=True))

    def _role(self, word: Word) -> Role | None:
        """Return the role of a word that is no ordinary one."""
        if word.kind == Kind.PUNCTUATION:
            return Role.HYPHEN if word.stem in HYPHENS else Role.BREAK
        return self._grammar.role_of_word.get(self._folded[word.stem])

    def _term_keys(self, term: Word) -> frozenset[str]:
        """A term's first letter may be no clitic, whatever the segmenter says: وزير, بيانات."""
        forms = {term.written}
        if not term.pronoun and term.proclitics[-1:] == (load_clitics().rules["article"],):
            forms.add(term.stem)
        return frozenset(map(self.key, forms))

    def _text_keys(self, word: Word) -> frozenset[str]:
        """List the dictionary words that `word` surely is, as its analysis has it."""
        language, forms = self._language, {word.written, word.stem}
        if word.proclitics:
            forms.add(word._replace(proclitics=word.proclitics[1:], pronoun="").written)
        if word.tag not in ("ADJ", "ADV") or language.is_arabic:  # Later is not late.
            forms.add(word.lemma)
        folded = self._folded[word.stem]
        if not self._inflects:
            shortest = max(len(folded) - _STRICT_ENDING * self.has_spaces, _SHORTEST_STEM + 1)
            forms |= {folded[:size] for size in range(shortest, len(folded))}
        elif self._may_be_unread_plural(word):
            lemmas = self._lemmas[CLASSES["noun"]][folded]
            forms |= {lemma for lemma in lemmas if _only_ends_otherwise(folded, lemma)}
        return frozenset(map(self.key, forms))

    def _may_be_unread_plural(self, word: Word) -> bool:
        """The analyser leaves a rare word as it is, and so it does the plurals of a heading."""
        folded = self._folded[word.stem]
        if word.lemma != word.stem or not folded.endswith(self._noun_endings):
            return False
        return word.tag == "PROPN" or self._general_counts[folded] < _FAMILIAR

    @cached_property
    def _general_counts(self) -> Counter[str]:
        return general_language(self._language).folded_counts

    @cached_property
    def _noun_endings(self) -> tuple[str, ...]:
        paradigms = self._language.rules("morphology")["paradigms"]
        endings = (each["suffixes"] for each in paradigms if each["class"] == "noun")
        return tuple(self._language.fold(ending) for some in endings for ending in some if ending)

    def _list_without_endings(self, forms: frozenset[str]) -> frozenset[str]:
        endings, shortest = self._language.stem_endings, self._language.shortest_stem
        bare = {form.removesuffix(ending) for form in forms for ending in ("", *endings)}
        return frozenset(self._grammar.keys([stem for stem in bare if len(stem) >= shortest]))

    def _list_skeletons(self, word: Word) -> frozenset[str]:
        folded = self._language.fold_all([word.stem, word.lemma])
        # A word of weak letters would keep its feminine ending among its consonants: زاوية, زوايا.
        if len(word.stem) >= _LONG_WORD and self._grammar.matching("feminine", [word.stem])[0]:
            folded.append(folded[0][:-1])
        return frozenset(self._grammar.translation_keys(folded))

    def _list_cuts(self, word: Word) -> frozenset[str]:
        """List what is left of `word` without each of the clitics that it may have."""
        written, stems = word.written, set()
        if self._language.is_arabic:
            prefixes, suffixes = _affixes(written[:1], written[-1:])
            rests = {
                free + written[cut:] for start, cut, free in prefixes if written.startswith(start)
            }
            for ending, free in suffixes:
                if written.endswith(ending):
                    stems |= {rest.removesuffix(ending) + free for rest in rests}
        long_enough = {stem for stem in stems if len(stem) >= _SHORTEST_STEM - (len(written) == 3)}
        self._keys.fill(cuts := long_enough | {written, word.stem})
        return frozenset(map(self.key, cuts))

    def _list_lemmas(self, classes: int, forms: list[str]) -> Iterable[frozenset[str]]:
        # Folding has made a final ta marbuta a ha, which the patterns tell apart.
        folded = self._language.spelling.folded
        spellings, owners = list(forms), list(range(len(forms)))
        for number, form in enumerate(forms):
            others = [form[:-1] + letter for letter, key in folded if key == form[-1:]]
            spellings += others
            owners += [number] * len(others)
        numbers = np.arange(len(spellings), dtype=np.int32)
        found = morphology_of(self._language).propose(
            Spellings.of(spellings), numbers, np.full_like(numbers, classes)
        )
        lemmas = decode(found.lemmas.letters).split("\n")
        self._keys.fill(lemmas)
        keys: list[set[str]] = [set() for _ in forms]
        for spelling, lemma in zip(found.group.tolist(), lemmas, strict=False):
            keys[owners[spelling]].add(self.key(lemma))
        return map(frozenset, keys)


@cache
def _affixes(first: str, last: str) -> tuple[list[tuple[str, int, str]], list[tuple[str, str]]]:
    """List the clitics that a word with this first and last letter may have.

    A prefix is what the word starts with, how many letters then go, and those that come. A suffix
    is the letters that go and those that come.
    """
    prefixes, suffixes = _all_affixes()
    return (
        [prefix for prefix in prefixes if prefix[0][:1] in first],
        [suffix for suffix in suffixes if suffix[0][-1:] in last],
    )


@cache
def _all_affixes() -> tuple[set[tuple[str, int, str]], set[tuple[str, str]]]:
    clitics = load_clitics()
    return (
        {(it.letters + it.before, len(it.letters), it.free) for it in clitics.prefixes},
        {(it.written + it.letters, it.free) for it in clitics.suffixes if it.host is None},
    )


def _share_a_stem(word: str, term: str) -> bool:
    """Whether they differ only in their endings, or the term is part of a compound."""
    shared = len(commonprefix([word, term]))
    if shared >= max(len(term) - _STRICT_ENDING, _SHORTEST_STEM, len(word) - _LOOSE_ENDING):
        return True
    return len(term) >= _SHORTEST_STEM and term in word


def _only_ends_otherwise(word: str, lemma: str) -> bool:
    """Whether `word` is `lemma` with an ending, which may have replaced its last letter."""
    return len(word) > len(lemma) >= _SHORTEST_STEM and word.startswith(lemma[:-1])
