"""Choosing a lemma among those that the patterns propose."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from aligner.analysis.morphology import Proposals, morphology_of
from aligner.analysis.result import UPOS
from aligner.analysis.shared_rules import read_data
from aligner.analysis.spelling import Spellings
from aligner.analysis.word_list import FIELDS, LEMMA_OF, LEXICON, RELATED, WordList, pair_keys
from bitext.languages import Language
from bitext.runtime.workers import map_shards
from bitext.segmenter.features import Keys, choose, compile_templates, hash_features
from bitext.text.vocabulary import number_strings
from bitext.text.word_array import WordArray, WordIndex

BITS = 15
"""A lemmatiser has 2 ** BITS weights."""

_FACTS = (
    *("tag", "paradigm", "inflection", "rule", "length", "unchanged", "related", "last", "first"),
    *(f"{side}.{field}" for side in ("lemma", "form") for field in ("listed", *FIELDS)),
)
_COLUMN = {fact: column for column, fact in enumerate(_FACTS)}
_BATCH = 4096
_KEEP_CASE = UPOS.index("PROPN")


@cache
def _templates() -> NDArray[np.int64]:
    return compile_templates([line.split() for line in read_data("features")["lemma"]], _FACTS)


def describe_proposals(
    language: Language,
    word_list: WordList,
    spellings: Spellings,
    forms: NDArray[np.int32],
    tags: NDArray[np.int32],
) -> tuple[Proposals, Keys]:
    """The possible lemmas of each form under its tag, and their features."""
    morphology = morphology_of(language)
    proposals = morphology.propose(spellings, forms, morphology.class_of_tag[tags])
    lemmas, form = proposals.lemmas, forms[proposals.group]
    form_keys, ends, tag = spellings.keys[form], lemmas.bounds[1:], tags[proposals.group]
    columns = {
        "tag": tag,
        "paradigm": morphology.paradigm[proposals.inflection],
        "inflection": morphology.inflection_name[proposals.inflection],
        "rule": morphology.rule_name[proposals.rule],
        "length": np.minimum(ends - lemmas.bounds[:-1], 8),
        "unchanged": form_keys == lemmas.keys,
        "related": word_list.profile(pair_keys(form_keys, lemmas.keys))[:, RELATED],
        "last": lemmas.folded[ends - 2] << 16 | lemmas.folded[ends - 3],
        "first": spellings.letters[spellings.bounds[form]],
    }
    facts = np.empty((len(form), len(_FACTS)), np.int32)
    for fact, values in columns.items():
        facts[:, _COLUMN[fact]] = values
    word_class = morphology.class_of_tag[tag]
    for side, keys in ("lemma", lemmas.keys), ("form", form_keys):
        profiles, listed = word_list.profile(keys), _COLUMN[f"{side}.listed"]
        facts[:, listed] = (profiles[:, LEXICON] | profiles[:, LEMMA_OF]) & word_class
        facts[:, listed + 1 : listed + 1 + len(FIELDS)] = profiles
    return proposals, hash_features(facts, _templates(), BITS)


@dataclass(frozen=True)
class Lemmatizer:
    """`irregular` maps a tag, a space and a lower-case form to a lemma that no pattern gives."""

    language: Language
    weights: NDArray[np.int16]
    irregular: dict[str, str]

    def lemmatize(
        self,
        word_list: WordList,
        names: WordArray,
        spellings: Spellings,
        forms: NDArray[np.int32],
        tags: NDArray[np.int32],
        threads: int | None = 1,
    ) -> WordArray:
        """The lemma of `names[form]` under its tag, for each of `forms`."""

        def by_patterns(first: int) -> WordArray:
            batch = slice(first, first + _BATCH)
            proposals, features = describe_proposals(
                self.language, word_list, spellings, forms[batch], tags[batch]
            )
            lemmas = WordArray(proposals.lemmas.letters, proposals.lemmas.bounds)
            return lemmas.take(choose(features, proposals.group, self.weights))

        regular = list(map_shards(by_patterns, range(0, len(forms), _BATCH), threads))
        index, irregular, of_tag = self._irregular_table
        listed = of_tag[index.find(WordArray(spellings.letters, spellings.bounds))[forms], tags]
        chosen = np.where(
            listed < 0, len(names) + len(irregular) + np.arange(len(forms)), len(names) + listed
        )
        chosen = np.where(tags == _KEEP_CASE, forms, chosen)
        return WordArray.joined([names, irregular, *regular]).take(chosen)

    @cached_property
    def _irregular_table(self) -> tuple[WordIndex, WordArray, NDArray[np.int32]]:
        """The forms, the lemmas, and for each form and tag the place of its lemma or -1."""
        keys = [key.partition(" ") for key in self.irregular]
        forms, ids = number_strings(form for _, _, form in keys)
        of_tag = np.full((len(forms) + 1, len(UPOS)), -1, np.int32)
        of_tag[ids, [UPOS.index(tag) for tag, _, _ in keys]] = np.arange(len(keys))
        return WordIndex(forms), WordArray.of(list(self.irregular.values())), of_tag


def irregular_key(form: str, tag: int) -> str:
    return f"{UPOS[tag]} {form.lower()}"
