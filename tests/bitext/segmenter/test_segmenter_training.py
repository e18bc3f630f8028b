import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitext.errors import UserError
from bitext.segmenter import examples
from bitext.segmenter.features import KeyTable, Ranking, choose, compile_templates, hash_features
from bitext.segmenter.training import train_segmenter

KEYS = st.integers(0, 2**32 - 1) | st.integers(0, 9)


def word(number, form, lemma, tag, glued=False):
    return f"{number}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t{'SpaceAfter=No' if glued else '_'}"


TREEBANK = [
    word(1, "و", "و", "CCONJ", glued=True),
    word(2, "حكومت", "حُكومَة", "NOUN", glued=True),
    word(3, "ه", "هو", "PRON"),
    word(4, "وزير", "وزير", "NOUN"),
]


@given(st.dictionaries(KEYS, st.integers(1, 999)), st.lists(KEYS))
def test_a_key_table_is_a_dictionary(entries, others):
    keys = sorted(entries)
    table = KeyTable(np.array(keys, np.uint32), np.array([entries[key] for key in keys]))
    found = table.look_up(np.array(keys + others, np.uint32))
    assert found.tolist() == [entries.get(key, 0) for key in keys + others]


@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4), min_size=1))
def test_choosing_takes_the_first_best_of_each_group(groups):
    weights = np.array([5, -2, 5, 7], np.int16)
    features = np.array([[f] for group in groups for f in group], np.uint32)
    numbers = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
    best = choose(features, numbers, weights) - numbers.searchsorted(np.arange(len(groups)))
    assert best.tolist() == [np.argmax(weights[group]) for group in groups]


def test_features_are_equal_only_for_equal_facts_and_template():
    facts = np.array([[1, 2], [1, 3], [2, 1]], np.int32)
    features = hash_features(facts, compile_templates([["a"], ["b"], ["a", "b"]], ["a", "b"]))
    assert features[0, 0] == features[1, 0]
    assert len(set(features.ravel())) == features.size - 1


def test_ranking_learns_what_the_right_rows_share():
    features = np.array([[0, 2], [1, 2], [1, 3], [0, 3]], np.uint32)
    groups = np.array([0, 0, 1, 1], np.int32)
    ranking = Ranking(bits=2)
    ranking.add(features, groups, features[:, 0] == 1, np.ones(2))
    assert choose(features, groups, ranking.fit(epochs=3, seed=0)).tolist() == [1, 2]


@pytest.mark.parametrize(
    "row, expected",
    [
        (["وبالكتاب", "wa-bi-al-kitāb"], (("و", "ب"), True, "", None)),
        (["لمكافحتها", "li-mukāfaḥatihā"], (("ل",), False, "ها", "ة")),
        (["بغداد", "Baghdād"], ((), False, "", None)),
        (["كتابي", "kitābī"], ((), False, None, None)),
    ],
)
def test_romanisations_show_clitics(row, expected):
    (entry,) = examples.from_romanizations([[*row, "1"]])
    found = entry.examples[0]
    assert (found.proclitics, found.article, found.pronoun, found.stem_end) == expected


def test_a_treebank_alone_trains_a_model_and_always_the_same():
    model, again = train_segmenter([TREEBANK]), train_segmenter([TREEBANK])
    assert np.array_equal(model.weights, again.weights)
    segments = model.segment(["وحكومته", "وزير"])
    assert (segments.forms_of(0), segments.forms_of(1)) == (["و", "حكومة", "ه"], ["وزير"])


def test_bad_training_files_are_named(write):
    with pytest.raises(UserError, match="no Arabic words"):
        train_segmenter([[word(1, "cat", "cat", "NOUN")]])
    with pytest.raises(UserError, match=r"words\.tsv, line 2: expected English, Arabic"):
        train_segmenter([TREEBANK], lexicons=[write("words.tsv", "book\tكتاب\tn\nbook,كتاب\n")])
    with pytest.raises(UserError, match="no Arabic in its Arabic column"):
        train_segmenter([TREEBANK], lexicons=[["كتاب\tbook\tn"]])


def test_tables_as_spreadsheets_save_them():
    rows = examples.read_tables([['"book"\t"كِتاب"\t"n"\t', ""]], examples.LEXICON_COLUMNS, "utf-8")
    assert rows == [["book", "كتاب", "n"]]
