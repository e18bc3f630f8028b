"""What the analysed English translation of a text says about its Arabic words, through links."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.analyzer import analyze
from aligner.analysis.morphology import ANY_CLASS, morphology_of
from aligner.analysis.result import UPOS, Analysis, NameClass
from aligner.analysis.spelling import Spellings
from aligner.analysis.word_evidence import Chosen, KeyedWords, stem_keys, tally
from aligner.analysis.word_list import Column, pair_keys
from bitext.languages import Language
from bitext.links import Links
from bitext.segmenter import Kind
from bitext.segmenter.features import Keys
from bitext.text.vocabulary import TokenizedText

_NOUN, _ADJECTIVE = UPOS.index("NOUN"), UPOS.index("ADJ")
_CONTENT = [UPOS.index(tag) for tag in ("NOUN", "PROPN", "VERB", "ADJ")]
_LEAST_SHARE = 0.08  # of a word's links, for an English lemma to count as its translation


def _main_rows(
    tokens: TokenizedText, bounds: NDArray[np.int64], token: NDArray[np.int32], is_main: Chosen
) -> NDArray[np.int64]:
    """For each running token, the first of its rows that `is_main`, or -1."""
    running = tokens.bounds[:-1].repeat(np.diff(bounds)) + token
    rows = is_main.nonzero()[0]
    having, first = np.unique(running[rows], return_index=True)
    main = np.full(len(tokens.ids), -1)
    main[having] = rows[first]
    return main


@dataclass(frozen=True)
class Projection:
    """Link n joins `word[n]` of the text with `row[n]` of the English, in line `line[n]`."""

    text: KeyedWords
    english: Analysis
    line: NDArray[np.int64]
    word: NDArray[np.int64]
    row: NDArray[np.int64]

    @classmethod
    def of(cls, text: KeyedWords, translation: TokenizedText, links: Links) -> "Projection":
        """`links` count tokens, English first. A token is represented by its first stem."""
        english, words, line = analyze(translation, "en"), text.words, links.line_numbers()
        tokens = words.text.text
        row_of = _main_rows(translation, english.bounds, english.token, english.kind == Kind.WORD)
        is_stem = words.row_kind[words.rows] == Kind.WORD
        word_of = _main_rows(tokens, words.bounds, words.text.token[words.rows], is_stem)
        row = row_of[translation.bounds[line] + links.source]
        word = word_of[tokens.bounds[line] + links.target]
        # "the" and "of" are linked to a token for the sake of its clitics, not its stem.
        is_content = np.isin(english.tags[row], _CONTENT)
        has_content = np.zeros(len(words.rows) + 1, np.bool_)
        has_content[word[is_content & (row >= 0)]] = True
        kept = (row >= 0) & (word >= 0) & (is_content | ~has_content[word])
        return cls(text, english, line[kept], word[kept], row[kept])

    def columns(self, lines: Chosen) -> Iterator[Column]:
        english, chosen = self.english, lines[self.line]
        words, rows = self.text.keys[self.word[chosen]], self.row[chosen]
        keys, tags = tally(words, english.tags[rows], len(UPOS))
        total = tags.sum(axis=1)
        is_sure = (total > 1) & (4 * tags.max(axis=1) >= 3 * total)
        yield "projected_tag", keys, 2 * tags.argmax(axis=1) + 1 + is_sure

        _, names = tally(words, english.name_class[rows], len(NameClass))
        share = 1 - names[:, 0] / total
        usual = 2 * names[:, 1:].argmax(axis=1) + 2 + (share > 0.7)
        yield "projected_name", keys, np.where(share > 0.2, usual, 1)

        form_keys, lemma_keys = Spellings.of(english.forms).keys, Spellings.of(english.lemmas).keys
        inflected = form_keys[english.form_ids[rows]] != lemma_keys[english.lemma_ids[rows]]
        _, number = tally(words, (english.tags[rows] == _NOUN) * (1 + inflected), 3)
        nouns = number[:, 1] + number[:, 2]
        share = number[:, 2] / np.maximum(nouns, 1)
        yield "plural", keys, np.digitize(share, [0, 0.3, 0.6]) * (nouns > 0)

    def related(self, language: Language, lexicon: list[list[str]]) -> Column:
        """The pairs of a form and a proposed lemma that share a translation."""
        meanings = self._translations(lexicon)
        spellings = Spellings.of(self.text.words.forms)
        forms = np.arange(len(spellings.keys), dtype=np.int32)
        proposals = morphology_of(language).propose(
            spellings, forms, np.full_like(forms, ANY_CLASS)
        )
        form_keys, lemma_keys = spellings.keys[proposals.group], proposals.lemmas.keys
        shared = [
            form != lemma and not meanings[form].isdisjoint(meanings[lemma])
            for form, lemma in zip(form_keys.tolist(), lemma_keys.tolist(), strict=True)
        ]
        return "related", pair_keys(form_keys, lemma_keys), np.array(shared, np.int64)

    def _translations(self, lexicon: list[list[str]]) -> defaultdict[int, set[int]]:
        """For each word's key, the keys of the English lemmas that translate it."""
        english = self.english
        is_content = np.isin(english.tags[self.row], _CONTENT)
        words: Keys = self.text.keys[self.word[is_content]]
        lemmas = Spellings.of(english.lemmas).keys[english.lemma_ids[self.row[is_content]]]
        totals, meanings = Counter(words.tolist()), defaultdict(set)
        for (word, lemma), n in Counter(zip(words.tolist(), lemmas.tolist(), strict=True)).items():
            if n >= _LEAST_SHARE * totals[word]:
                meanings[word].add(lemma)
        listed, single = stem_keys(row[1] for row in lexicon)
        glosses = Spellings.of([row[0] for row in lexicon]).keys[single]
        for word, gloss in zip(listed.tolist(), glosses.tolist(), strict=True):
            meanings[word].add(gloss)
        return meanings

    def allowed_names(self, tags: NDArray[np.uint8]) -> NDArray[np.int32]:
        """For each word, a bit for each name class that its translation leaves open."""
        words, english, none = self.text.words, self.english, 1 << NameClass.NONE
        bits = 1 << english.name_class.astype(np.int32)
        linked = np.zeros(len(words.rows), np.int32)
        np.bitwise_or.at(linked, self.word, bits[self.row])
        # An unlinked word may render a name that has no link, or go on with the name beside it.
        bits[self.row] = 0
        in_line = np.full(len(english), none, np.int32)
        np.bitwise_or.at(in_line, np.arange(len(english)).repeat(np.diff(english.bounds)), bits)
        before, after = np.roll(linked, 1), np.roll(linked, -1)
        is_stem = words.row_kind[words.rows] == Kind.WORD
        open_to = np.where(
            is_stem, in_line.repeat(np.diff(words.bounds)) | before | after, before & after
        )
        open_to[words.row_kind[words.rows] == Kind.CONJUNCTION] = none  # It parts names.
        # English has names where Arabic has a lone adjective: US forces, القوات الأمريكية.
        is_loose = (tags == _ADJECTIVE) & (before & linked == 0) & (linked != 1 << NameClass.PERSON)
        return np.where(linked, linked | none * is_loose, open_to | none).astype(np.int32)
