import os
import random
import re
from pathlib import Path

import pytest

import smt

NOUNS = {
    "book": "كتاب",
    "house": "بيت",
    "school": "مدرسة",
    "government": "حكومة",
    "teacher": "معلم",
    "city": "مدينة",
    "market": "سوق",
    "family": "أسرة",
}
PEOPLE = {"Ahmad": "أحمد", "Samir": "سمير", "Khalid": "خالد", "Omar": "عمر"}
VERBS = {"saw": "رأى", "visited": "زار", "found": "وجد", "left": "ترك"}


def toy_pair(rng):
    """The verb comes first in Arabic, and 'and', 'for' and 'their' are clitics."""
    person, verb = rng.choice(list(PEOPLE)), rng.choice(list(VERBS))
    first, second = rng.sample(list(NOUNS), 2)
    english, arabic = rng.choice(
        [
            (f"the {first}", f"ال{NOUNS[first]}"),
            (f"the {first} and the {second}", f"ال{NOUNS[first]} وال{NOUNS[second]}"),
            (f"a {first} for the {second}", f"{NOUNS[first]} لل{NOUNS[second]}"),
            (f"their {first}", NOUNS[first].replace("ة", "ت") + "هم"),
            (f"the {first}, the {second}", f"ال{NOUNS[first]}، ال{NOUNS[second]}"),
        ]
    )
    end = rng.choice([".", "?"])
    return (
        f"{person} {verb} {english}{end}",
        f"{VERBS[verb]} {PEOPLE[person]} {arabic}{end.replace('?', '؟')}",
    )


@pytest.fixture(scope="session")
def toy():
    """English and Arabic lines: 400 to train on, then 40 to tune on."""
    rng = random.Random(1)
    english, arabic = map(list, zip(*(toy_pair(rng) for _ in range(440)), strict=True))
    return (english[:400], arabic[:400]), (english[400:], arabic[400:])


@pytest.fixture(scope="session")
def toy_model(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "model"
    smt.moses_train(*toy[0], folder, tune=toy[1], tune_rounds=2)
    return folder


@pytest.fixture
def toy_files(toy, write):
    return [
        write(name, "\n".join(lines) + "\n")
        for name, lines in zip(("en", "ar"), toy[0], strict=True)
    ]


@pytest.fixture(scope="session")
def moses_data(shared_data):
    return shared_data / "moses"


@pytest.fixture(scope="session")
def moses_home():
    if "MOSES_HOME" not in os.environ:
        pytest.skip("needs a real Moses in MOSES_HOME")
    return Path(os.environ["MOSES_HOME"])


@pytest.fixture(scope="session")
def compare_nbest():
    """Check n-best lists against Moses', and give the share of lines where ours is no worse."""

    def parse(lines):
        found = {}
        for line in lines:
            number, text, features, score, links = (f.strip() for f in line.split("|||"))
            values = {
                (name, n): float(value)
                for name, numbers in re.findall(r"(\w+)=([-+.e\d ]+)", features)
                for n, value in enumerate(numbers.split())
            }
            found.setdefault(int(number), {})[text] = float(score), values, links
        return found

    def compare(our_lines, moses_lines):
        ours, theirs = parse(our_lines), parse(moses_lines)
        assert ours.keys() == theirs.keys()
        shared = [
            (ours[n][t], theirs[n][t]) for n in ours for t in ours[n].keys() & theirs[n].keys()
        ]
        for one, other in shared:
            assert one[1]["LM0", 0] == pytest.approx(other[1]["LM0", 0], rel=1e-4)
        # The same words may come from other phrases, where one search found what the other missed.
        same = [a[1] == pytest.approx(b[1], rel=1e-4, abs=1e-3) and a[2] == b[2] for a, b in shared]
        assert len(shared) > len(ours) and sum(same) > 0.95 * len(shared)
        best = [[max(row[0] for row in side[n].values()) for side in (ours, theirs)] for n in ours]
        return sum(a >= b - 1e-3 - 1e-5 * abs(b) for a, b in best) / len(best)

    return compare
