"""All the sources as pairs of words and of whole names, with translations sifted out."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from experiments.models.names import sources
from experiments.models.names.customary import MIN_ODDS, is_latinised
from experiments.models.names.held_out import WRITING
from experiments.models.names.unfolding import Unfolder
from fsa_translit import FsaTransliterator, NamePair, train

MIN_ODDS_AMONG_STRANGERS = 4.0
DH_STRIDE = 3
# The other sources mix the classes, or spell by a standard that few people follow.
CLASS_OF_SOURCE = dict.fromkeys(("wikidata", "name-items", "people"), "person") | {
    "places": "location"
}


class Name(NamedTuple):
    whole: NamePair
    words: list[NamePair]
    """The words of its two sides that spell each other."""


class Collection:
    """Each source is read when it is first needed."""

    def __init__(self, data: Path, extra: Path) -> None:
        self.data, self.extra, self.names = data, extra, data / "names"

    @cached_property
    def judge(self) -> FsaTransliterator:
        """A plain model, which tells a spelling of a name from a translation or another name."""
        pairs = [*sources.wikidata_words(self.names, "train"), *sources.library_names(self.names)]
        return FsaTransliterator(train(pair._replace(native=False) for pair in pairs))

    def spellings_among(self, pairs: Iterable[NamePair]) -> list[NamePair]:
        """The pairs whose two sides spell one name."""
        pairs = [pair for pair in pairs if not is_latinised(pair)]
        odds = self.judge.score_pairs([p.latin for p in pairs], [p.arabic for p in pairs])
        return [pair for pair, score in zip(pairs, odds, strict=True) if score > MIN_ODDS]

    @cached_property
    def towns(self) -> list[sources.City]:
        return list(sources.towns(self.extra))

    @cached_property
    def mined(self) -> list[NamePair]:
        return self.spellings_among(sources.mined_names(self.data))

    @cached_property
    def name_items(self) -> list[NamePair]:
        items = sources.name_items(self.extra)
        return self.spellings_among(NamePair(*pair) for both in items for pair in product(*both))

    @cached_property
    def people(self) -> list[Name]:
        return self.paired_words(sources.arab_people(self.extra))

    @cached_property
    def personal(self) -> Counter[str]:
        """How many Arab people have each word in their name."""
        return Counter(word.arabic for name in self.people for word in name.words)

    @cached_property
    def places(self) -> list[Name]:
        """The towns of Arab countries, once under each of their Latin names."""
        pairs = []
        for town in self.towns:
            if town.in_arab_country:
                pairs.append(NamePair(town.main_name, town.arabic, 3, native=True))
                # Accented alternatives are mostly other languages' spellings.
                others = (name for name in town.other_names if name.isascii())
                pairs += [NamePair(name, town.arabic, native=True) for name in others]
        return self.paired_words(pairs)

    @cached_property
    def unfolder(self) -> Unfolder:
        return Unfolder(
            [
                *sources.wikidata_words(self.names, "train"),
                *sources.library_words(self.names),
                *sources.proper_nouns(self.extra),
                *self.name_items,
            ]
        )

    def paired_words(self, pairs: list[NamePair]) -> list[Name]:
        """Unfold each name, and pair each of its Arabic words with the Latin one that spells it."""
        # Without its madda, "the house of" looks like an article that stands apart.
        split = [
            (
                [u.text for u in WRITING.units(re.sub(r"\bال ", "آل ", pair.arabic), "arabic")],
                [u.text for u in WRITING.units(pair.latin, "latin")] or [""],
            )
            for pair in pairs
        ]
        asked = sorted({words for both in split for words in product(*both)})
        unfolded = [self.unfolder.unit(arabic, latin) for arabic, latin in asked]
        odds = self.judge.score_pairs([latin for _, latin in asked], unfolded)
        judged = dict(zip(asked, zip(odds.tolist(), unfolded, strict=True), strict=True))
        names = []
        for pair, (arabic_words, latin_words) in zip(pairs, split, strict=True):
            best = [max((*judged[folded, w], w) for w in latin_words) for folded in arabic_words]
            # Where the two names differ, a word must not settle for a stranger such as City.
            all_match = min(best, default=(0.0,))[0] > MIN_ODDS and len(best) == len(latin_words)
            least = MIN_ODDS if all_match else MIN_ODDS_AMONG_STRANGERS
            spelled, words = [], []
            for folded, (score, arabic, latin) in zip(arabic_words, best, strict=True):
                if score > least and not is_latinised(NamePair(latin, arabic)):
                    words.append(pair._replace(latin=latin, arabic=arabic))
                spelled.append(arabic if score > least else self.unfolder.unit(folded, ""))
            names.append(Name(pair._replace(arabic=" ".join(spelled)), words))
        return names

    def by_source(self, with_test_sets: bool) -> dict[str, list[NamePair]]:
        """The training pairs of each source. Native names are marked."""
        parts = ("train", "dev", "test") if with_test_sets else ("train",)
        wikidata = sources.wikidata_words(self.names, *parts)
        known = {pair[:2] for pair in wikidata}
        google = [p for p in sources.google_words(self.names, *parts) if p[:2] not in known]
        known |= {pair[:2] for pair in google}
        library = list(sources.library_names(self.names))
        found = {
            "wikidata": wikidata,
            "google": google,
            "name-items": [pair for pair in self.name_items if pair[:2] not in known],
            # A few names fill the example sentences of Tatoeba.
            "mined": [pair._replace(weight=round(pair.weight**0.7)) for pair in self.mined],
            "people": summed(word for name in self.people for word in name.words),
            "places": summed(word for name in self.places for word in name.words),
            "cities": self.spellings_among(
                NamePair(city.main_name, city.arabic)
                for city in sources.cities(self.names)
                if not city.in_arab_country
            ),
            "proper-nouns": self.spellings_among(sources.proper_nouns(self.extra)),
            "library": list(map(_without_article, [*library, *_with_dh(library)])),
        }
        return {
            source: [
                _without_unwritten_article(pair)._replace(
                    name_class=CLASS_OF_SOURCE.get(source, "")
                )
                for pair in pairs
            ]
            for source, pairs in _with_native_marks(found).items()
        }


def summed(pairs: Iterable[NamePair]) -> list[NamePair]:
    """Each distinct pair once, with the sum of its weights."""
    weights: Counter[NamePair] = Counter()
    for pair in pairs:
        weights[pair._replace(weight=1)] += pair.weight  # type: ignore[assignment]
    return [pair._replace(weight=weight) for pair, weight in sorted(weights.items())]


def _without_article(pair: NamePair) -> NamePair:
    """Libraries always write al-, which would drown out how others spell the article."""
    if not pair.latin.startswith("al-"):
        return pair
    return pair._replace(latin=pair.latin[3:], arabic=pair.arabic.removeprefix("ال"))


def _without_unwritten_article(pair: NamePair) -> NamePair:
    """From Hariri beside الحريري, a network would learn to lose articles."""
    has_article = re.match(
        "[aeiou]?l|[ae](.h?)[ -]?\\1", WRITING.alphabet.normalise(pair.latin, "latin")
    )
    if re.match("ال...", pair.arabic) and not has_article:
        return pair._replace(arabic=pair.arabic[2:])
    return pair


def _with_dh(library: list[NamePair]) -> list[NamePair]:
    """In the Gulf and Tunisia ض and ظ are dh, which libraries never write. Respell some names."""
    return [
        pair._replace(latin=re.sub("[ḍẓḌẒ]+", "dh", pair.latin))
        for pair in library
        if re.search("[ḍẓḌẒ]", pair.latin) and zlib.crc32(pair.arabic.encode()) % DH_STRIDE == 0
    ]


def _with_native_marks(found: dict[str, list[NamePair]]) -> dict[str, list[NamePair]]:
    """Some sources hold names of both kinds, and Arab people may have foreign ones.

    A word is native if it has a letter that foreign names seldom have, and foreign if it has p, v
    or x. Otherwise it is native if Arab people bear it at least a third as often as Wikidata's
    people of all countries.
    """
    among_arabs: Counter[str] = Counter()
    among_all: Counter[str] = Counter()
    for counts, source in ((among_arabs, "people"), (among_all, "wikidata")):
        for pair in found[source]:
            counts[pair.arabic] += int(pair.weight)

    def is_native(pair: NamePair) -> bool:
        if not WRITING.rules.native_letters.isdisjoint(pair.arabic.rstrip("ى")):
            return True
        if re.search("[pvx]", pair.latin.lower()):
            return False
        if among_arabs[pair.arabic] or among_all[pair.arabic] > 2:
            return 3 * among_arabs[pair.arabic] >= among_all[pair.arabic]
        return pair.native

    return {
        source: [pair._replace(native=is_native(pair)) for pair in pairs]
        for source, pairs in found.items()
    }
