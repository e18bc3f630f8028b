"""Places and other well-known things: their customary spellings, and their exonyms."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from experiments.models.gazetteer.votes import MIN_WORD_VOTES, Votes, plain
from experiments.models.names import sources
from experiments.models.names.collection import Collection
from experiments.models.names.customary import are_customary, have_same_consonants
from fsa_translit import NamePair

COUNTRY_VOTES, ZONE_VOTES, DICTIONARY_VOTES, ARAB_PROVINCE_VOTES, PROVINCE_VOTES = 300, 60, 15, 5, 1
PEOPLE_PER_ARAB_VOTE, PEOPLE_PER_VOTE, SMALLEST_FOREIGN_CITY = 15_000, 50_000, 100_000
MOST_NAMESAKES = 2
ENGLISH_EXPONENT, OTHER_NAME_VOTES = 0.5, 0.2
# Maps spell by a standard, with accents and with the article apart, where English has no custom.
MAP_STYLE = re.compile(r"[^ -~]|^A(l|[tdrzsn]h?)[ -]")


class Usage:
    """How often each name of up to three words occurs in the text that may train shipped models."""

    def __init__(self, data: Path) -> None:
        self._counts: Counter[str] = Counter()
        for line in chain(*sources.shippable_text(data)):
            words = re.findall(r"[\w-]+", line)
            for length in (1, 2, 3):
                grams = (words[i : i + length] for i in range(len(words) - length + 1))
                self._counts.update(map(" ".join, grams))

    def factor(self, name: str) -> float:
        return float((1 + self._counts[name]) ** 0.25)


def listed_places(collection: Collection) -> Iterator[NamePair]:
    """The places of CLDR, and the places, people and organisations of Wiktionary."""
    places = [
        *(pair._replace(weight=COUNTRY_VOTES) for pair in sources.countries()),
        *(pair._replace(weight=ZONE_VOTES) for pair in sources.zone_cities()),
        *(
            pair._replace(weight=ARAB_PROVINCE_VOTES if pair.native else PROVINCE_VOTES)
            for pair in sources.provinces(collection.extra)
        ),
    ]
    yield from places
    known = {pair.latin for pair in places} | {town.main_name for town in collection.towns}
    for pair in sources.dictionary_nouns(collection.data):
        is_name = re.fullmatch(r"[A-Z]\S+( (of|the|and|for|[A-Z]\S+))*", pair.latin)
        is_nationality = re.fullmatch(r"\S+(ي|ية)", pair.arabic) and pair.latin not in known
        # Joseph is no exonym of every يوسف.
        if is_name and collection.personal[pair.arabic] <= MOST_NAMESAKES and not is_nationality:
            yield pair._replace(weight=DICTIONARY_VOTES)


def place_votes(collection: Collection) -> tuple[Votes, Votes]:
    """The customary spellings of places and other well-known things, and their exonyms."""
    usage, customary, exonyms = Usage(collection.data), Votes(), Votes()
    listed = [
        pair._replace(weight=pair.weight * usage.factor(pair.latin) * usage.factor(pair.arabic))
        for pair in listed_places(collection)
        if sources.PLAIN_ARABIC.fullmatch(pair.arabic) and sources.LATIN_NAME.fullmatch(pair.latin)
    ]
    place_names = {town.main_name for town in collection.towns}
    place_names |= {pair.latin for pair in (*sources.countries(), *sources.zone_cities())}
    english = EnglishUse(collection, usage)
    for pair, is_spelling in zip(listed, are_customary(listed, collection.judge), strict=True):
        if is_spelling or have_same_consonants(pair):
            customary.add_both(pair._replace(latin=english.best(pair.latin, [])))
            customary.add(pair.latin, "latin", pair.arabic, pair.weight)
        elif _may_be_exonym(pair, place_names):
            exonyms.add_both(pair)

    for town, spellings in _town_spellings(collection):
        arabic = town.arabic
        if town.in_arab_country and " " not in arabic:
            arabic = collection.unfolder.unit(arabic, "")
        people_per_vote = PEOPLE_PER_ARAB_VOTE if town.in_arab_country else PEOPLE_PER_VOTE
        weight = (0.5 + town.population / people_per_vote) * usage.factor(arabic)
        best = english.best(town.main_name if town.main_name in spellings else "", spellings)
        if best:
            customary.add_both(NamePair(best, arabic, weight))
        for other in sorted({plain(name) for name in spellings} - {best}):
            votes = weight / 2 if english.knows(other) else min(weight / 10, MIN_WORD_VOTES)
            customary.add(other, "latin", arabic, votes)
    return customary, exonyms


class EnglishUse:
    """GeoNames does not say which of a town's names are English, so other sources must."""

    def __init__(self, collection: Collection, usage: Usage) -> None:
        self._usage, self._extra = usage, collection.extra
        self._other_words = sources.common_nouns(self._extra) | sources.personal_names(self._extra)
        self._sources: Counter[str] = Counter()
        for pairs in (
            sources.proper_nouns(collection.extra),
            sources.dictionary_nouns(collection.data),
            collection.mined,
            [*sources.countries(), *sources.zone_cities()],
            (p for p in sources.provinces(collection.extra) if not MAP_STYLE.search(p.latin)),
        ):
            self._sources.update({plain(pair.latin) for pair in pairs})

    def knows(self, name: str) -> bool:
        return name in self._sources

    def best(self, main_name: str, others: list[str]) -> str:
        """The name that English uses most, with or without its article. Perhaps there is none."""
        votes = {plain(name): 0.0 for name in sorted(others)}
        votes[plain(main_name)] = 0.5 if MAP_STYLE.search(main_name) else 1.5
        for name in list(votes):
            votes.setdefault(re.sub("^[AE](l|[tdrzsn]h?)[ -](?=....)", "", name), 0)
        for name in votes:
            votes[name] = (votes[name] + self._sources[name]) * self._usage.factor(name)
        best = max(votes, key=votes.__getitem__)
        if main_name:  # Otherwise English calls the town by an exonym, and its use says nothing.
            rivals = [name for name in votes if name == best or self._is_rival(name, best)]
            best = max(rivals, key=lambda n: max(votes[n], OTHER_NAME_VOTES) * self._frequency(n))
        return (
            re.sub(r"\b(A[lrsdtzn]h?|a[lrsdtzn]h?) ", r"\1-", best)
            if MAP_STYLE.search(main_name)
            else best
        )

    def _frequency(self, name: str) -> float:
        return 10 ** (ENGLISH_EXPONENT * sources.english_zipf(name, self._extra))

    def _is_rival(self, name: str, best: str) -> bool:
        """Whether English text's use of a spelling is likely to be for this town.

        It is not for a short word, a common noun or a person's name, nor for other consonants.
        """
        if len(name) <= 4 or name.lower() in self._other_words:
            return False
        shapes = {
            re.sub(r"[aeiouy]+h?|(.)(?=\1)", "", text.lower().replace("-", " "))
            for text in (name, best)
        }
        return self.knows(name) or len(shapes) == 1


def _may_be_exonym(pair: NamePair, place_names: set[str]) -> bool:
    """Names of days, feasts and foreign provinces, such as Centre, are mostly common words."""
    if pair.native:
        return True
    is_name = " " in pair.latin or pair.latin in place_names
    return is_name and pair.weight >= DICTIONARY_VOTES and pair.latin not in calendar.month_name


def _town_spellings(collection: Collection) -> Iterator[tuple[sources.City, list[str]]]:
    """Each town with those of its Latin names that spell its Arabic one."""
    towns = [
        town
        for town in collection.towns
        if town.in_arab_country or town.population >= SMALLEST_FOREIGN_CITY
    ]
    # Persian writes an Arab town's name without its article.
    listed = {(town.main_name, town.arabic) for town in towns if town.in_arab_country}
    towns = [town for town in towns if (town.main_name, f"ال{town.arabic}") not in listed]
    names = [[town.main_name, *town.other_names * town.in_arab_country] for town in towns]
    pairs = [NamePair(n, t.arabic) for t, latin in zip(towns, names, strict=True) for n in latin]
    verdicts = iter(are_customary(pairs, collection.judge))
    for town, latin in zip(towns, names, strict=True):
        if spellings := [name for name in latin if next(verdicts)]:
            yield town, spellings
