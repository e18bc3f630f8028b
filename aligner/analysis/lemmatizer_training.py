"""Training a lemmatiser from a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from aligner.analysis import lemmatizer
from aligner.analysis.lemmatizer import Lemmatizer, describe_proposals, irregular_key
from aligner.analysis.result import UPOS, Analysis
from aligner.analysis.spelling import Spellings
from aligner.analysis.word_evidence import Chosen
from aligner.analysis.word_list import LEXICON, WordList
from bitext.segmenter.features import Ranking

_EPOCHS = 8


def train_lemmatizer(
    gold: Analysis, folds: Iterable[tuple[WordList, Chosen]], word_list: WordList, seed: int
) -> Lemmatizer:
    """Each fold is some lines of the treebank, and a word list that was made without them."""
    spellings, lemma_keys = Spellings.of(gold.forms), Spellings.of(gold.lemmas).keys
    rows = np.column_stack([gold.form_ids, gold.tags, gold.lemma_ids]).astype(np.int32)
    ranking = Ranking(lemmatizer.BITS)
    for fold_list, lines in folds:
        if len(chosen := rows[lines.repeat(np.diff(gold.bounds))]):
            forms, tags, lemmas = np.unique(chosen, axis=0).T.copy()
            proposals, features = describe_proposals(
                gold.written_in, fold_list, spellings, forms, tags
            )
            right = proposals.lemmas.keys == lemma_keys[lemmas[proposals.group]]
            ranking.add(features, proposals.group, right, np.ones(len(forms)))
    regular = Lemmatizer(gold.written_in, ranking.fit(_EPOCHS, seed), {})
    return Lemmatizer(gold.written_in, regular.weights, _irregular(gold, regular, word_list))


def _irregular(gold: Analysis, regular: Lemmatizer, word_list: WordList) -> dict[str, str]:
    """The treebank's usual lemma, wherever the patterns choose another."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    readings = {}
    rows = zip(gold.form_ids.tolist(), gold.tags.tolist(), gold.lemma_ids.tolist(), strict=True)
    for (form, tag, lemma), count in Counter(rows).items():
        if gold.forms[form].replace("'", "").replace("’", "").isalpha() and UPOS[tag] != "PROPN":
            key = irregular_key(gold.forms[form], tag)
            seen[key][gold.lemmas[lemma]] += count
            readings[key] = form, tag
    forms, tags = np.array(list(readings.values()), np.int32).reshape(-1, 2).T.copy()
    found = regular.lemmatize(word_list, gold.form_array, Spellings.of(gold.forms), forms, tags)
    usual = {key: seen[key].most_common(1)[0][0] for key in readings}
    listed = word_list.profile(Spellings.of(list(usual.values())).keys)[:, LEXICON]
    # A lemma that is seen once and is in no lexicon is more often a slip than a discovery.
    return {
        key: lemma
        for (key, lemma), guess, is_listed in zip(usual.items(), found, listed, strict=True)
        if seen[key][lemma] > max(seen[key][guess], not is_listed)
    }
