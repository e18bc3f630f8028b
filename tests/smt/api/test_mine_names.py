import pickle
from collections import Counter
from functools import reduce
from operator import add

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from aligner.mining.names import choose_candidates, choose_names, count_candidates, count_links
from aligner.mining.names.paper import frequent_words_for
from aligner.mining.names.similarity import spelling_similarity
from bitext import UserError
from bitext.runtime.workers import Workers
from fsa_translit.names.files import read_pairs

PAIRS = [
    ("Mr Peter Simpson visited Indonesia and Kosovo.", "زار السيد بيتر سيمبسون إندونيسيا وكوسوفو."),
    ("She wrote a letter to Simpson in Kosovo.", "كتبت رسالة لسيمبسون في كوسوفو."),
    ("President Abdullah flew to Brazil.", "سافر الرئيس عبد الله للبرازيل."),
    ("The Ukrainian minister met al-Maliki.", "التقى الوزير الأوكراني بالمالكي."),
    ("The virus reached Egypt.", "وصل الفيروس إلى مصر."),
]
ENGLISH, ARABIC = map(list, zip(*PAIRS, strict=True))


@pytest.fixture(scope="module")
def names():
    return smt.mine_names(ENGLISH, ARABIC)


def test_names_lose_their_clitics_and_keep_their_article(names):
    assert {(name.latin, name.arabic): name.occurrences for name in names} == {
        ("Peter", "بيتر"): 1,
        ("Simpson", "سيمبسون"): 2,
        ("Indonesia", "إندونيسيا"): 1,
        ("Kosovo", "كوسوفو"): 2,
        ("Abdullah", "عبد الله"): 1,
        ("Brazil", "البرازيل"): 1,
        ("al-Maliki", "المالكي"): 1,
    }
    classes = {name.latin: name.name_class for name in names}
    assert (classes["Simpson"], classes["Kosovo"]) == ("person", "location")
    assert [name.score for name in names] == sorted((name.score for name in names), reverse=True)


def test_either_side_may_be_arabic_and_any_method_may_align(names):
    assert smt.mine_names(ARABIC, ENGLISH) == names
    statistical = smt.mine_names(ENGLISH, ARABIC, method="statistical", min_count=2)
    assert {name.latin for name in statistical} == {"Simpson", "Kosovo"}


def test_the_counts_of_parts_add_up_to_those_of_the_whole(tmp_path):
    transliterator, workers = smt.load_transliterator(), Workers(1)
    whole = smt.align(ENGLISH, ARABIC, save=tmp_path / "model")
    aligner = smt.WordAligner(model=tmp_path / "model")
    parts = [aligner.align(ENGLISH[at], ARABIC[at]) for at in (slice(2), slice(2, 2), slice(2, 5))]
    counts = reduce(add, (pickle.loads(pickle.dumps(count_links(part))) for part in parts))
    assert counts == count_links(whole)
    assert len(choose_names(counts, transliterator, workers)) == 7
    summed = reduce(add, (count_candidates(p.texts, transliterator, workers) for p in parts))
    assert summed == count_candidates(whole.texts, transliterator, workers)
    assert choose_candidates(pickle.loads(pickle.dumps(summed)))


def test_the_papers_miner_keeps_clitics_and_drops_frequent_words():
    def mined(english, arabic, **options):
        return {name[:2] for name in smt.mine_names(english, arabic, miner="paper", **options)}

    assert {("Kosovo", "وكوسوفو"), ("Kosovo", "كوسوفو")} <= mined(ENGLISH, ARABIC)
    text = [*ENGLISH, *["Kosovo"] * 3], [*ARABIC, *["كوسوفو"] * 3]
    assert mined(*text) - mined(*text, frequent_words=1) == {("Kosovo", "كوسوفو")}
    assert (frequent_words_for(35_400_000), frequent_words_for(79_000)) == (40_000, 89)


@given(st.text("abc", min_size=1, max_size=6), st.text("abc", max_size=6))
def test_likeness_is_the_mean_of_the_papers_three_functions(left, right):
    def common(a, b):
        if not a or not b:
            return 0
        return 1 + common(a[1:], b[1:]) if a[0] == b[0] else max(common(a[1:], b), common(a, b[1:]))

    longer = max(len(left), len(right))
    shared = (Counter(left) & Counter(right)).total()
    three = shared / longer, common(left, right) / longer, 1 - abs(len(left) - len(right)) / longer
    assert spelling_similarity([left], [right])[0] == pytest.approx(sum(three) / 3)


def test_the_output_trains_a_transliterator(run, write_sides, tmp_path, names):
    files = write_sides(ENGLISH, ARABIC)
    table = tmp_path / "names.tsv"
    assert run("mine-names", *files, "-o", table).exit_code == 0
    assert table.read_text("utf-8").startswith("latin\tarabic\tclass\tcount\tscore\n")
    assert [pair[:3] for pair in read_pairs(table)] == [
        (n.latin, n.arabic, n.occurrences) for n in names
    ]
    assert run("mine-names", *files, "-o", tmp_path / "names.csv").exit_code == 0
    assert read_pairs(tmp_path / "names.csv") == read_pairs(table)
    assert run("translit-train", table, "-o", tmp_path / "model").exit_code == 0
    again = run("mine-names", *files, "--translit-model", tmp_path / "model")
    assert "Kosovo\tكوسوفو\tlocation\t2\t" in again.stdout


@pytest.mark.parametrize("miner", ["links", "paper"])
def test_text_without_names_gives_no_rows(miner):
    for english, arabic in (
        ([], []),
        ([""], [""]),
        (["a big house"], ["بيت كبير"]),
        (["1"], ["بيت"]),
    ):
        assert smt.mine_names(english, arabic, miner=miner) == []
    with pytest.raises(UserError, match="neither side is in Arabic script"):
        smt.mine_names(["in Paris"], ["à Paris"], miner=miner)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"miner": "paper", "threshold": 0.3}, "--threshold has no effect"),
        ({"frequent_words": 5}, "only with --miner paper"),
        ({"min_score": 80}, "from 0 to 1"),
        ({"miner": "other"}, "unknown miner"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        smt.mine_names(ENGLISH, ARABIC, **options)


def test_a_pair_that_is_the_wrong_way_round_is_counted_too(example):
    english, arabic = example
    turned = smt.mine_names([*english, arabic[0]], [*arabic, english[0]])
    assert turned == smt.mine_names([*english, english[0]], [*arabic, arabic[0]])
    assert {name.latin: name.occurrences for name in turned}["Baghdad"] == 2
