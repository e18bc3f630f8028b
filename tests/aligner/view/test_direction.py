import pytest

from aligner.view import Picture


@pytest.mark.parametrize(
    ("sentence", "translation", "from_the_left"),
    [
        ("بيت كبير", "a big house", "كبير بيت"),
        ('فيلم " Strikes Again " جيد', "x", 'جيد " Strikes Again " فيلم'),
        ("ثبت Visual Studio Code 2 .", "Install it", ". Visual Studio Code 2 ثبت"),
        ("Visual Studio Code جاهز", "Visual Studio Code آماده", "جاهز Visual Studio Code"),
        ("من 10 20 إلى", "x", "إلى 20 10 من"),
        ("نظام Mac ( beta ) جديد", "x", "جديد Mac ( beta ) نظام"),
        ("نظام Mac ( beta جديد ) هنا", "x", "هنا ) جديد beta ( Mac نظام"),
        ("نشر بـNew York Times", "x", "بـNew York Times نشر"),
        ("he said صباح الخير 2 me", "قال لي صباح الخير", "he said 2 الخير صباح me"),
        ("say بسم الله الرحمن الرحيم", "dis بسم الله الرحمن الرحيم", "say الرحيم الرحمن الله بسم"),
        ("12 .", "", "12 ."),
    ],
)
def test_words_stand_as_they_would_in_running_text(sentence, translation, from_the_left):
    side = Picture.of_links(1, sentence.split(), translation.split(), [], 0).source
    assert " ".join(side.tokens[n] for n in side.left_to_right_order) == from_the_left
