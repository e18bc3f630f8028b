"""Finding terms, and checking their translations. The sample text is model-written."""

import pytest

import smt
from aligner.mining.matching import TermFinder
from bitext.languages import ARABIC, ENGLISH, language_named


def found(terms, line, language=ENGLISH):
    (matches,) = TermFinder(terms, language).find([line])
    return [terms[match.term] for match in matches]


@pytest.mark.parametrize(
    ("term", "line", "is_there"),
    [
        ("party", "Both parties agree.", True),
        ("child", "The children left.", True),
        ("delete", "It was deleted.", True),
        ("user", "Delete Users", True),
        ("email", "Two e-mails came.", True),
        ("user name", "Type a username.", True),
        ("organisation", "The organization met.", True),
        ("board of directors", "The boards of the directors met.", True),
        ("save", "Sa&ve file", True),
        ("<b>file</b>", "Open the files.", True),
        ("rights", "The right answer.", False),
        ("new", "The news is bad.", False),
        ("late", "See you later.", False),
        ("WHO", "Who is there?", False),
        ("HTTP proxy", "The HTTPS proxy is down.", False),
        ("DVD", "Two DVDs came.", True),
        ("profit", "A non-profit company.", False),
        ("name", 'Hello %(name)s, <a name="x">hi</a>', False),
        ("user name", "Ask the user. Name him.", False),
    ],
)
def test_english_terms_are_found_in_any_inflection(term, line, is_there):
    assert found([term], line) == [term] * is_there


def test_the_longest_term_wins():
    terms = ["bank", "central bank", "central bank governor", "governor"]
    assert found(terms, "The central bank governor left the bank.") == [terms[2], "bank"]


def test_a_match_says_where_it_is_and_what_the_text_added():
    ((first, second),) = TermFinder(["كتاب", "كلمة المرور"], ARABIC).find(
        ["«وبكتبهم» وكلمة المرور."]
    )
    assert first[1:] == (0, 1, 1, 8, ("و", "ب"), "هم")
    assert second[1:] == (1, 3, 0, 6, ("و",), "")


def test_other_languages_are_matched_by_their_endings_or_characters():
    assert found(["contrat"], "Les contrats sont signés.", language_named("fr")) == ["contrat"]
    assert found(["市长", "医生"], "市长昨天参观了市场。", language_named("zh")) == ["市长"]


USES = [
    ("contract", "عقد", "They signed the contracts.", "وقعوا العقود."),
    ("contract", "العقد", "Under its contract.", "وبموجب عقدها."),
    ("company", "شركة", "It belongs to the two companies.", "هي للشركتين."),
    ("error", "خطأ", "There are errors.", "توجد أخطاء."),
    ("column", "عمود", "Hide the columns.", "أخف الأعمدة."),
    ("angle", "زاوية", "It is angle preserving.", "إنها تحافظ على الزوايا."),
    ("language", "لغة", "A book for the language.", "كتاب للغة."),
    ("minister", "وزير", "And to the ministers.", "وللوزراء."),
    ("level", "مستوى", "Raise its level.", "ارفع مستواه."),
    ("password", "كلمة المرور", "Change your password.", "غيّر كلمةَ مرورك."),
    ("terrorist attack", "هجوم إرهابي", "The terrorist attacks ended.", "انتهت الهجمات الإرهابية."),
    ("annual report", "التقرير السنوي", "The bank's annual report.", "تقرير البنك السنوي."),
    ("delete", "حذف", "The system deletes the file.", "يحذف النظام الملف."),
    ("change", "تغيير", "Change Password", "غيّر كلمة السر"),
    ("health", "صحة", "They need health care.", "يحتاجون إلى الرعاية الصحية."),
    ("administration", "إدارة", "The administration agreed.", "وافقت الادارة."),
]
LACKS = [
    ("client", "موكل", "The lawyer met the client.", "التقى المحامي بالعميل.", "بالعميل"),
    ("client", "عميل", "The client did the work.", "أنجز الزبون العمل.", "الزبون"),
    ("book", "كتاب", "He read the book in the office.", "قرأ المجلد في المكتب.", "المجلد"),
    (
        "central bank",
        "البنك المركزي",
        "The central bank closed.",
        "أغلق المصرف المركزي.",
        "المصرف المركزي",
    ),
    ("password", "كلمة المرور", "Enter the password.", "أدخل كلمة السر.", "كلمة السر"),
    ("contract", "عقد", "Read the contract.", "", ""),
]


@pytest.mark.parametrize(("term", "translation", "source", "target"), USES)
def test_an_inflected_translation_is_no_problem(term, translation, source, target):
    report = smt.check_terms([source], [target], glossary={term: translation}, languages="en-ar")
    assert (report, report.uses) == ([], 1)


@pytest.mark.parametrize(("term", "translation", "source", "target", "written"), LACKS)
def test_another_word_is_reported_with_what_was_written(term, translation, source, target, written):
    (problem,) = smt.check_terms(
        ["Hello.", source], ["مرحبا.", target], glossary={term: translation}
    )
    assert problem == (2, "missing", term, (translation,), written, source, target)


def test_allowed_and_forbidden_translations():
    glossary = [smt.Term("bank", ("بنك", "مصرف")), smt.Term("computer", ("حاسوب",), ("كمبيوتر",))]
    sources = ["The banks opened.", "The computer works.", "A computer and another computer."]
    targets = ["فتحت المصارف.", "يعمل الكمبيوتر.", "حاسوب وكمبيوتر آخر."]
    report = smt.check_terms(sources, targets, glossary=glossary)
    assert [(p.segment, p.problem, p.found) for p in report] == [
        (2, "forbidden", "الكمبيوتر"),
        (3, "forbidden", "وكمبيوتر"),
    ]
    assert ">وكمبيوتر</td>" in report._repr_html_()


def test_only_the_longest_term_is_checked_and_it_hides_no_other():
    glossary = {"interest": "مصلحة", "interest rate": "سعر الفائدة", "rate": "سعر"}
    sources = ["The interest rate rose.", "The interest rate and the rate fell."]
    targets = ["ارتفع سعر الفائدة.", "انخفض سعر الفائدة والمعدل."]
    assert [p[:3] for p in smt.check_terms(sources, targets, glossary=glossary)] == [
        (2, "missing", "rate")
    ]


def test_a_glossary_serves_the_other_direction():
    arabic, english = (
        ["وقعوا العقود.", "انتهى العقد."],
        ["They signed the contracts.", "The deal ended."],
    )
    (problem,) = smt.check_terms(arabic, english, glossary={"contract": "عقد"})
    assert (problem.segment, problem.term, problem.found) == (2, "عقد", "deal")


def test_a_glossary_that_checks_nothing_is_not_passed_in_silence(caplog):
    assert smt.check_terms(["A house."], ["بيت."], glossary={"contrat": "عقد"}) == []
    assert "none of the glossary's terms" in caplog.text
    with pytest.raises(smt.UserError, match="no terms"):
        smt.check_terms(["A house."], ["بيت."], glossary={})
