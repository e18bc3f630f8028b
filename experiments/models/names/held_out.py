"""The native names that are held out for tuning and testing.

A twin is a model that is trained as the shipped one is, but without them, so it can be measured.
"""

import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bitext.arabic import clean, fold
from experiments.models.names import sources
from fsa_translit import NamePair, read_rules
from fsa_translit.names.writing import RuleWriting

# The best-known names are not held out, since a list has them anyway. Of the others, one in
# `HELD_OUT_STRIDE` goes to dev and one to test.
MAX_PERSON_COUNT, MAX_CITY_NAMES, HELD_OUT_STRIDE = 5, 12, 6

WRITING = RuleWriting(read_rules())


def native_people(names: Path) -> list[NamePair]:
    """Wikidata's training forms that Arabic library records also hold.

    Each has a letter that foreign names seldom have.
    """
    pairs = sources.wikidata_words(names, "train")
    in_library = {pair.arabic for pair in sources.library_names(names)}
    counts: Counter[str] = Counter()
    for pair in pairs:
        counts[fold(pair.arabic)] += int(pair.weight)
    return [
        pair
        for pair in pairs
        if pair.arabic in in_library
        and not WRITING.rules.native_letters.isdisjoint(pair.arabic)
        and counts[fold(pair.arabic)] <= MAX_PERSON_COUNT
    ]


def native_places(names: Path) -> list[NamePair]:
    return [
        NamePair(latin, city.arabic)
        for city in sources.cities(names)
        if city.in_arab_country and len(city.other_names) <= MAX_CITY_NAMES
        for latin in (city.main_name, *city.other_names)
    ]


def held_out_names(names: Path) -> dict[str, list[NamePair]]:
    """The sets people-dev, people-test, places-dev and places-test."""
    return {
        f"{kind}-{part}": [
            pair
            for pair in pairs
            if zlib.crc32(fold(pair.arabic).encode()) % HELD_OUT_STRIDE == share
        ]
        for kind, pairs in (("people", native_people(names)), ("places", native_places(names)))
        for share, part in enumerate(("dev", "test"))
    }


class Ban:
    """Names that a twin must not see, with or without a particle or the variants of a letter."""

    def __init__(self, pairs: Iterable[NamePair]) -> None:
        self._forms: set[str] = set()
        for name in {pair.arabic for pair in pairs}:
            units = WRITING.units(name, "arabic")
            self._forms.add(_key(name))
            if len(units) == 1 and units[0].stem:
                self._forms.add(_key(units[0].stem))

    def allows(self, pair: NamePair) -> bool:
        units = WRITING.units(pair.arabic, "arabic")
        forms = pair.arabic, *(unit.text for unit in units), *(unit.stem for unit in units)
        return self._forms.isdisjoint(map(_key, forms))


def _key(arabic: str) -> str:
    return fold(clean(arabic)).replace(" ", "")
