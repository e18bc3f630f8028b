"""The written words of a text, and the dictionary words that each may be a form of."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache, partial
from os.path import commonprefix
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS, Analysis
from aligner.analysis.morphology import ANY_CLASS, CLASSES, morphology_of
from aligner.analysis.spelling import Spellings
from aligner.corpus.shards import ShardSide
from aligner.corpus.written_words import WrittenWords
from aligner.lexicon.phrases import family_keys
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import HYPHENS, Role, grammar_of
from bitext.kernels.hashing import number_keys
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.code_points import decode
from bitext.text.segmented import SegmentedText

Value = TypeVar("Value")

_NOMINAL = CLASSES["noun"] | CLASSES["adjective"]
_FUNCTION_TAGS = frozenset(["ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"])
_SHORTEST_STEM = 3
_LONG_WORD = 5  # Two words of this many letters and the same consonants are spellings of one.
_FAMILIAR = 10  # A word that general text has this often is one that the analyser knows.
# Without an analyser, an ending is taken to be a word's last few letters.
_STRICT_ENDING, _LOOSE_ENDING = 2, 4


class Word(NamedTuple):
    """A distinct written word. `proclitics` and `pronoun` are as the segmenter cuts them."""

    proclitics: tuple[str, ...]
    stem: str
    pronoun: str
    lemma: str
    tag: str
    kind: Kind

    @property
    def written(self) -> str:
        return _attached(*self[:3]) if self.proclitics or self.pronoun else self.stem


@lru_cache(1 << 16)
def _attached(proclitics: tuple[str, ...], stem: str, pronoun: str) -> str:
    return load_clitics().attach(proclitics, stem, pronoun)


class RunningText:
    """Line n has the words `bounds[n]:bounds[n + 1]`, and word w is `words[ids[w]]`.

    It is the running segments `first[w]:first[w + 1]` of `text`, of which `head[w]` is the stem.
    """

    def __init__(self, text: SegmentedText, analysis: Analysis | None) -> None:
        self.text = text
        everything = ShardSide(np.arange(len(text.rows), dtype=np.int32), text.bounds)
        self.bounds, self.of_segment, self.first, self.head = WrittenWords.of(text, everything)
        columns: list[NDArray[np.integer]] = [text.rows[self.head].astype(np.int64) * 0x9E3779B1]
        if analysis:
            columns += [analysis.lemma_ids[self.head], analysis.tags[self.head]]
        self.ids, examples = number_keys(*columns)
        table = text.segments
        heads, forms = self.head[examples], np.array(table.forms, object)[table.form_ids[text.rows]]
        stems = lemmas = forms[heads].tolist()
        tags = [""] * len(heads)
        if analysis:
            lemmas = np.array(analysis.lemmas, object)[analysis.lemma_ids[heads]].tolist()
            tags = np.array(UPOS, object)[analysis.tags[heads]].tolist()
        running, places = forms.tolist(), heads.tolist()
        firsts, ends = self.first[examples].tolist(), self.first[examples + 1].tolist()
        proclitics = (
            tuple(running[first:head]) for first, head in zip(firsts, places, strict=True)
        )
        pronouns = (
            "".join(running[head + 1 : end]) for head, end in zip(places, ends, strict=True)
        )
        kinds = table.kind[text.rows[heads]].tolist()
        self.words = list(map(Word, proclitics, stems, pronouns, lemmas, tags, kinds))

    def line(self, number: int) -> list[Word]:
        ids = self.ids[self.bounds[number] : self.bounds[number + 1]]
        return [self.words[word] for word in ids.tolist()]

    @cached_property
    def token(self) -> NDArray[np.int32]:
        return self.text.token[self.head]

    def extent(self, first: int, last: int) -> tuple[int, int, int, int]:
        """Return the token and character where these words start, and those where they end."""
        text, segments = self.text, [self.first[first], self.first[last + 1] - 1]
        tokens, rows = text.token[segments].tolist(), text.rows[segments]
        start, end = int(text.segments.start[rows[0]]), int(text.segments.end[rows[1]])
        return tokens[0], start, tokens[1], end

    def as_written(self, line: int, first: int, last: int) -> str:
        first_token, start, last_token, end = self.extent(first, last)
        tokens = self.text.text.tokens(line)[first_token : last_token + 1]
        tokens[-1] = tokens[-1][:end]
        return " ".join(tokens)[start:]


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
        self.possible_keys = cache(self._possible_keys)
        self._cuts = cache(self._list_cuts)
        classes = CLASSES["noun"], _NOMINAL, ANY_CLASS
        self._lemmas = {each: _Memo(partial(self._list_lemmas, each)) for each in classes}
        self._without_endings = cache(self._list_without_endings)
        self._consonants = cache(self._list_consonants)
        self._skeletons = cache(self._list_skeletons)

    def prepare(self, words: Sequence[Word]) -> None:
        """Work out together what `role` and `text_keys` would for each of these words by itself."""
        self._folded.fill(word.stem for word in words)
        self._keys.fill(form for word in words for form in (word.stem, word.lemma, word.written))
        if self._inflects:
            unread = filter(self._may_be_unread_plural, words)
            self._lemmas[CLASSES["noun"]].fill(self._folded[word.stem] for word in unread)

    def lookalikes(self, words: Sequence[Word], term: Word) -> list[int]:
        """List the places of the words that have most of the term's consonants, or its lemma.

        No other word is worth the far slower tests below.
        """
        needed, fold = self._consonants(term), self._folded
        fewest = len(needed) - max(len(needed) // 3, 1) if self._inflects else 0
        return [
            place
            for place, word in enumerate(words)
            if len(needed.intersection(fold[word.written])) >= fewest or word.lemma == term.lemma
        ]

    def is_form(self, word: Word, term: Word) -> bool:
        """Whether `word` is `term` with clitics, or in another number or case."""
        if not self.term_keys(term).isdisjoint(self.possible_keys(word)):
            return True
        is_content = word.tag not in _FUNCTION_TAGS
        return self._inflects and is_content and self.key(term.lemma) in self.text_keys(word)

    def may_be_form(self, word: Word, term: Word, is_plural: bool = False) -> bool:
        """Whether any pattern of inflection leads from one to the other, or both to a third.

        If `word` translates a plural, it need only have the term's consonants.
        """
        if self.is_form(word, term):
            return True
        if not self._inflects:
            return self.has_spaces and _share_a_stem(self.key(word.stem), self.key(term.stem))
        if word.tag in _FUNCTION_TAGS:
            return False
        shared = max(map(len, self._skeletons(word) & self._skeletons(term)), default=0)
        is_plural |= bool(self._grammar.matching("plural", [word.stem])[0]) if shared else False
        if shared and (is_plural or min(len(word.stem), len(term.stem)) >= _LONG_WORD):
            return True
        ours, theirs = self._cuts(word), self.term_keys(term) | {self.key(term.stem)}
        if not self._without_endings(ours).isdisjoint(self._without_endings(theirs)):
            return True
        wanted = theirs | {self.key(term.lemma)}
        return any(not self._lemmas[ANY_CLASS][cut].isdisjoint(wanted) for cut in ours) or any(
            not self._lemmas[_NOMINAL][form].isdisjoint(ours) for form in theirs
        )

    def is_related(self, word: Word, term: Word) -> bool:
        """Whether one is derived from the other, as a verbal noun is from its verb."""
        if not self._inflects or word.tag in _FUNCTION_TAGS:
            return False
        sides = (self._language.fold_all([each.stem, each.lemma]) for each in (word, term))
        ours, theirs = (set(family_keys(side)) for side in sides)
        return bool(ours & theirs or self._skeletons(word) & self._skeletons(term))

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

    def _possible_keys(self, word: Word) -> frozenset[str]:
        """List also what `word` is if the segmenter has cut it wrongly."""
        if word.tag in _FUNCTION_TAGS and word.pronoun:  # إليه is not آلية.
            return frozenset([self.key(word.stem)])
        return self.text_keys(word) | self._cuts(word)

    @cached_property
    def _noun_endings(self) -> tuple[str, ...]:
        paradigms = self._language.rules("morphology")["paradigms"]
        endings = (each["suffixes"] for each in paradigms if each["class"] == "noun")
        return tuple(self._language.fold(ending) for some in endings for ending in some if ending)

    def _list_without_endings(self, forms: frozenset[str]) -> frozenset[str]:
        endings, shortest = self._language.stem_endings, self._language.shortest_stem
        bare = {form.removesuffix(ending) for form in forms for ending in ("", *endings)}
        return frozenset(self._grammar.keys([stem for stem in bare if len(stem) >= shortest]))

    def _list_consonants(self, term: Word) -> frozenset[str]:
        stem = self._folded[term.stem]
        return frozenset(stem).intersection(self._grammar.translation_keys([stem])[0])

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
            prefixes, suffixes = _affixes()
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
def _affixes() -> tuple[list[tuple[str, int, str]], list[tuple[str, str]]]:
    """List how a word may start, the letters that then go and those that come; and so its end."""
    clitics = load_clitics()
    prefixes = {
        (each.letters + each.before, len(each.letters), each.free) for each in clitics.prefixes
    }
    suffixes = {(s.written + s.letters, s.free) for s in clitics.suffixes if s.host is None}
    return sorted(prefixes), sorted(suffixes)


def _share_a_stem(word: str, term: str) -> bool:
    """Whether they differ only in their endings, or the term is part of a compound."""
    shared = len(commonprefix([word, term]))
    if shared >= max(len(term) - _STRICT_ENDING, _SHORTEST_STEM, len(word) - _LOOSE_ENDING):
        return True
    return len(term) >= _SHORTEST_STEM and term in word


def _only_ends_otherwise(word: str, lemma: str) -> bool:
    """Whether `word` is `lemma` with an ending, which may have replaced its last letter."""
    return len(word) > len(lemma) >= _SHORTEST_STEM and word.startswith(lemma[:-1])
