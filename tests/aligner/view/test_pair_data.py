from random import Random

import pytest

from aligner.view import page_lines, read_pictures

TOKENS = ["a", "Big", "بيت", "و2", "7", "</script>", "\u202ex", *'.()"\\\x1b😀']


@pytest.mark.parametrize("other", [None, "gold", "compare"])
@pytest.mark.parametrize("lines", ["1-", "3,90-120"])
def test_a_whole_text_gives_the_page_that_its_pictures_do(other, lines):
    random = Random(0)
    sides = [[random.choices(TOKENS, k=random.randrange(4)) for _ in range(300)] for _ in "st"]

    def some_links():
        return [
            " ".join(
                f"{i}{random.choice('----?')}{j}"
                for i in range(len(source))
                for j in range(len(target))
                if random.random() < 0.3
            )
            for source, target in zip(*sides, strict=True)
        ]

    links, options = some_links(), {other: some_links()} if other else {}
    whole, each = (read_pictures(links, *sides, lines=lines, **options) for _ in range(2))
    assert list(page_lines(whole)) == list(page_lines(list(each), line_count=300))


def test_pictures_that_were_taken_are_not_shown_again():
    pictures = read_pictures(["0-0", "0-0"], ["first", "second"], ["أول", "ثان"])
    next(pictures)
    page = "".join(page_lines(pictures))
    assert '["second"]' in page and '["first"]' not in page
