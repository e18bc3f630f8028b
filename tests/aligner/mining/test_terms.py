"""What the miner takes for a term, and how it spells it. The sample text is model-written."""

from collections import defaultdict
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from aligner import mine_lexicon
from aligner.mining.counting import count_terms
from aligner.mining.lexicon import ranked_pairs
from aligner.mining.terms.phrase_keys import phrase_keys, word_keys
from aligner.mining.terms.runs import WordRuns
from bitext.runtime.scratch import SpillFolder
from bitext.text.word_array import WordArray
from tests.helpers import MEMORY


def translations(pairs):
    found = defaultdict(list)
    for pair in pairs:
        found[pair.source].append(pair.target)
    return dict(found)


def test_one_word_may_face_several(mined):
    found = translations(
        mined("""
        Password | كلمة المرور
        Type your password. | اكتب كلمة المرور.
        The password has expired. | انتهت كلمة المرور.
        Workflow | سير العمل
        The workflow was stopped. | تم إيقاف سير العمل.
        Open the workflow | افتح سير العمل
        Remove %(item_name)s | إزالة %(item_name)s
        Copy %(item_name)s | نسخ %(item_name)s
        """)
    )
    assert found["password"] == ["كلمة المرور"]
    assert found["workflow"] == ["سير العمل"]
    assert not [term for term in found if "item" in term or "%" in term]


def test_several_words_may_face_one_or_have_a_preposition_inside(mined):
    found = translations(
        mined("""
        The board of directors met. | اجتمع مجلس الإدارة.
        She chairs the board of directors. | هي ترأس مجلس الإدارة.
        They have the right to education. | لهم الحق في التعليم.
        The law protects the right to education. | يحمي القانون الحق في التعليم.
        He lives in New York. | يعيش في نيويورك.
        The doctors in Paris agreed. | وافق الأطباء في باريس.
        """)
    )
    assert found["board of directors"] == ["مجلس الإدارة"]
    assert found["right to education"] == ["الحق في التعليم"]
    assert found["New York"] == ["نيويورك"]
    assert found.keys().isdisjoint(["York", "New", "doctors in Paris"])


def test_markup_and_accelerators_are_no_terms(mined):
    pairs = mined("""
        Sa&ve file | اح&فظ الملف
        Ne_xt page | الصفحة ال_تالية
        Open&nbsp;the <span class="name">file</span> | افتح&nbsp;<span class="name">الملف</span>
        Save the <a href="/page">page</a> | احفظ <a href="/page">الصفحة</a>
        Add {count} files with Django | أضف {count} ملفات باستخدام Django
        """)
    assert translations(pairs)["save"] == ["حفظ"]
    words = {word.lower() for pair in pairs for term in pair[:2] for word in term.split()}
    assert words.isdisjoint(["span", "nbsp", "href", "sa", "ve", "xt", "count", "name", "django"])


def test_a_negation_is_never_lost_or_gained(mined):
    found = translations(
        mined("""
        The address is invalid. | العنوان غير صالح.
        The date is not valid. | التاريخ غير صالح.
        Unclaimed orders | طلبات غير مطالب بها
        The payment is unclaimed. | الدفعة غير مطالب بها.
        Unpublish the page | إلغاء نشر الصفحة
        Publish the page | نشر الصفحة
        """)
    )
    assert found["invalid"] == ["غير صالح"]
    assert found["valid"] == ["صالح"]
    assert found["unclaimed"] == ["غير مطالب به"]
    assert found["unpublish"] == ["إلغاء نشر"]


def test_inflections_and_variants_share_a_row_and_alternatives_do_not(mined):
    pairs = mined("""
        The contract ended. | انتهى العقد.
        They signed the contracts. | وقعوا العقود.
        He read his contract. | قرأ عقده.
        The organisation grew. | نمت المنظمة.
        The organization closed. | أغلقت المنظمة.
        The organizations met. | اجتمعت المنظمات.
        The bank opened. | فتح البنك.
        The bank closed. | أغلق البنك.
        The bank grew. | نما المصرف.
        """)
    counts = {pair[:2]: pair.links for pair in pairs}
    assert counts["contract", "عقد"] == 3
    assert [n for (source, _), n in counts.items() if source.startswith("organi")] == [3]
    assert translations(pairs)["bank"] == ["بنك", "مصرف"]


@pytest.mark.parametrize(
    ("text", "source", "target"),
    [
        ("Create a new page. | أنشئ صفحة جديدة.", "new page", "صفحة جديدة"),
        ("Create a new page. | أنشئ صفحة جديدة.", "new", "جديد"),
        ("He sent a short report. | أرسل تقريرا قصيرا.", "short report", "تقرير قصير"),
        ("They defend human rights. | يدافعون عن حقوق الإنسان.", "human rights", "حقوق الإنسان"),
        ("He met the teachers. | التقى بالمعلمين.", "teachers", "معلمون"),
        ("We read its annual report. | قرأنا تقريرها السنوي.", "annual report", "التقرير السنوي"),
        ("The administration agreed. | وافقت الادارة.", "administration", "إدارة"),
        ("The investment grew. | نما الإستثمار.", "investment", "استثمار"),
        ("The limited partner left. | غادر الشريك الموصي.", "limited partner", "الشريك الموصي"),
        ("The lawyer left. | غادر المحامى.", "lawyer", "محامي"),
        ("He answered quickly. | أجاب بسرعة.", "quickly", "بسرعة"),
        (
            "United Nations staff arrived. | وصل موظفو الأمم المتحدة.",
            "United Nations",
            "الأمم المتحدة",
        ),
        ("He set a Custom Shortcut. | حدد اختصارًا مخصصًا.", "Custom Shortcut", "اختصار مخصص"),
        ("It was effective. | كان ذا فعالية.", "effective", "فعالية"),
        ("DELETE THE FILE | حذف الملف", "file", "ملف"),
        ("COVID-19 spread fast. | انتشر كوفيد-19 بسرعة.", "COVID-19", "كوفيد-19"),
        ("That is the book | ذَٰلِكَ ٱلْكِتَٰبُ", "book", "كتاب"),
        ("He created man | خَلَقَ ٱلْإِنسَٰنَ", "man", "إنسان"),
        ("They establish the prayer | يُقِيمُونَ ٱلصَّلَوٰةَ", "prayer", "صلاة"),
        ("He created the heavens | خَلَقَ ٱلسَّمَٰوَٰتِ", "heavens", "سماوات"),
    ],
)
def test_terms_are_in_dictionary_form(mined, text, source, target):
    assert translations(mined(text))[source] == [target]


def test_either_side_may_come_first(example):
    forward, backward = (mine_lexicon(smt.align(*sides)) for sides in (example, example[::-1]))
    assert [(pair.target, pair.source, *pair[2:]) for pair in backward] == forward


def templated(subjects, times, verbs, template):
    rows = [(s, t, v) for s in subjects for t in times for v in verbs]
    return [
        [form.format(*(word[side] for word in row)) for row in rows]
        for side, form in enumerate(template)
    ]


def test_a_run_of_characters_is_a_term():
    subjects = [("doctor", "医生"), ("mayor", "市长"), ("teacher", "老师"), ("reporter", "记者")]
    times = [("yesterday", "昨天"), ("tonight", "今晚"), ("again", "再次"), ("often", "经常")]
    verbs = [("resigned", "辞职"), ("travelled", "旅行"), ("sang", "唱歌"), ("swam", "游泳")]
    english, chinese = templated(subjects, times, verbs, ("The {0} {2} {1}.", "{0}{1}{2}。"))
    assert set(subjects) <= {pair[:2] for pair in smt.mine_lexicon(english, chinese)}
    assert set(subjects) <= {row[:2] for row in smt.mine_glossary(english, chinese)}
    assert set(subjects) <= {pair[1::-1] for pair in smt.mine_lexicon(chinese, english)}


def test_persian_comes_out_as_it_was_written():
    subjects = [("children", "بچه‌ها"), ("teachers", "معلم‌ها"), ("doctors", "پزشکان")]
    objects = [("books", "کتاب‌ها"), ("letters", "نامه‌ها"), ("keys", "کلیدها"), ("tea", "چای")]
    verbs = [("want", "می‌خواهند"), ("see", "می‌بینند"), ("bring", "می‌آورند")]
    text = templated(subjects, objects, verbs, ("The {0} {2} the {1}.", "{0} {1} را {2}."))
    pairs = list(smt.mine_lexicon(*text, surface=True))
    assert set(subjects + objects) <= {pair[:2] for pair in pairs}
    assert all(pair.target in "\n".join(text[1]) for pair in pairs)


def test_compounds_need_no_analyser():
    things = [
        ("Kartoffel", "pomme de terre"),
        ("grüner Tee", "thé vert"),
        ("Käse", "fromage"),
        ("Brot", "pain"),
    ]
    people = [("Koch", "cuisinier"), ("Bauer", "paysan"), ("Kind", "enfant"), ("Arzt", "médecin")]
    verbs = [("kauft", "achète"), ("sucht", "cherche"), ("bringt", "apporte"), ("mag", "aime")]
    text = templated(people, things, verbs, ("{0} {2} {1} .", "{0} {2} {1} ."))
    pairs = {pair[:2] for pair in smt.mine_lexicon(*text, languages="de-fr")}
    assert ("grüner Tee", "thé vert") in pairs
    assert not [source for source, _ in pairs if "kauft " in source]


@pytest.mark.parametrize("surface", [False, True])
def test_the_lexicon_is_the_same_however_the_text_is_divided(tmp_path, monkeypatch, surface):
    pairs = list(smt.read_pairs(MEMORY)) * 3 + [("", "فارغ")]
    Random(1).shuffle(pairs)
    whole = smt.align(*zip(*pairs, strict=True), method="rules")
    expected = mine_lexicon(whole, surface)
    parts = []
    for first, end in pairwise([0, 5, 6, 60, len(pairs)]):
        counts = count_terms(
            smt.align(*zip(*pairs[first:end], strict=True), method="rules"), surface
        )
        counts.occurrences["line"] += first
        parts.append(counts)
    assert list(ranked_pairs(parts)) == list(ranked_pairs(parts, SpillFolder(tmp_path))) == expected
    monkeypatch.setattr("aligner.mining.count_store._WORDS_FOR_THREADS", 0)
    monkeypatch.setattr("aligner.mining.lexicon._ROWS_AT_A_TIME", 7)
    assert list(ranked_pairs(parts, threads=3)) == expected
    monkeypatch.setattr("aligner.corpus.shards._SHARD_CELLS", 500)
    sharded = smt.align(*zip(*pairs, strict=True), method="rules")
    assert list(ranked_pairs([count_terms(sharded, surface, threads=2)])) == expected


@pytest.mark.parametrize("text", [[], [""], ["..."], ["%s"]])
def test_a_text_without_words_has_no_terms(text):
    assert list(smt.mine_lexicon(text, text)) == smt.mine_glossary(text, text) == []


@given(st.lists(st.text("abé中", max_size=3), min_size=1), st.data())
def test_phrases_share_a_key_only_if_they_are_spelled_alike(strings, data):
    phrases = data.draw(st.lists(st.lists(st.integers(0, len(strings) - 1))))
    which = np.array([number for phrase in phrases for number in phrase], np.int32)
    bounds = np.cumsum([0, *map(len, phrases)])
    expected = ["".join(strings[number] for number in phrase) for phrase in phrases]
    keys = phrase_keys(WordArray.of(strings), which, bounds[:-1], bounds[1:]).tolist()
    assert keys == word_keys(WordArray.of(expected)).tolist()
    assert len(set(keys)) == len(set(expected))


@given(st.lists(st.integers(0, 50), min_size=1), st.data())
def test_runs_sum_and_cover_as_python_does(values, data):
    places = st.integers(0, len(values) - 1)
    spans = [
        (min(p), max(p) + 1) for p in data.draw(st.lists(st.tuples(places, places), min_size=1))
    ]
    runs, array = WordRuns(*np.array(spans, np.int32).T.copy()), np.array(values, np.int32)
    slices = [values[first:end] for first, end in spans]
    assert runs.total(array).tolist() == list(map(sum, slices))
    assert np.array(runs.extent(array, array)).T.tolist() == [[min(s), max(s) + 1] for s in slices]


def test_software_messages_give_what_a_translator_would_write(shared_data):
    pairs = list(smt.mine_lexicon(shared_data / "software/messages.tsv"))
    found = translations(pairs)
    assert all(pair.source.casefold() != pair.target.casefold() for pair in pairs)
    assert found["password"][0] == "كلمة المرور"
    assert found["new page"] == ["صفحة جديدة"]
