"""The score of a whole pair. The sample text is model-written."""

import pytest

import smt

COPY = "Click the button to save your changes."
HIRED = "The company hired 250 workers in 2019."
GOOD = [
    ("The minister visited the new hospital on Monday.", "زار الوزير المستشفى الجديد يوم الاثنين."),
    ("وافقت اللجنة على ميزانية العام المقبل.", "The committee approved the budget for next year."),
    (HIRED, "وظفت الشركة ٢٥٠ عاملا في عام ٢٠١٩."),
    ("Google", "Google"),
]
BAD = [
    (COPY, COPY),
    ("زار الوزير المستشفى الجديد.",) * 2,
    (HIRED, "وظفت الشركة 730 عاملا في عام 2019."),
    (HIRED, "این شرکت در سال 2019 تعداد 250 کارگر را استخدام کرد."),
    ("The minister visited the {place} hospital.", "زار الوزير مستشفى {name}."),
]


@pytest.mark.parametrize("order", [1, -1])
def test_a_faulty_pair_scores_under_a_half(order):
    scores = smt.align([pair[::order] for pair in GOOD + BAD]).pair_scores
    assert scores[: len(GOOD)].min() > 0.5 > scores[len(GOOD) :].max()


@pytest.mark.parametrize("method", ["rules", "statistical"])
def test_a_faulty_pair_scores_low_in_the_other_methods_too(method):
    assert smt.align(GOOD + BAD, method=method).pair_scores[len(GOOD) :].max() < 0.5


def test_parts_of_speech_in_the_same_order_make_no_translation():
    english = "The bank raised its interest rates."
    true, unrelated = "رفع البنك أسعار الفائدة.", "وافقت اللجنة على ميزانية العام المقبل."
    scores = [smt.align([english], [arabic]).pair_scores[0] for arabic in (true, unrelated)]
    assert scores[0] > 0.8 > 0.5 > scores[1]
