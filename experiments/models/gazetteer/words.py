"""The usual spellings of single words: given names, family names and loanwords."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from experiments.models.gazetteer.votes import ARTICLE, LATIN_ARTICLE, MINED_VOTES, Votes, plain
from experiments.models.names import sources
from experiments.models.names.collection import Collection, summed
from experiments.models.names.held_out import WRITING
from fsa_translit import NamePair
from fsa_translit.names.known_names import name_key

GLOSS_VOTES, LOANWORD_VOTES, LIST_VOTES = 3, 5, 0.5
# Where a name has few bearers, their votes mostly show which countries Wikidata covers. So the
# spelling with the vowels of standard Arabic gains this many times its votes, up to a limit.
STANDARD_FACTOR, MOST_STANDARD_VOTES = 3, 60


def with_capitals(word: str) -> str:
    """A word in lower case, perhaps with its particle, as it is written inside a name."""
    if word in ("bin", "bint", "ibn"):
        return word
    word = re.sub(r"\b([AE](?:l|[tdrzsn]h?))[ -]", lambda m: f"{m[1].lower()}-", word.title())
    return re.sub("^Mc(.)", lambda match: f"Mc{match[1].upper()}", word)


def word_pairs(collection: Collection) -> Iterator[NamePair]:
    """Pairs of single words with their votes. A word may have a particle."""
    names, parts = collection.names, ("train", "dev", "test")
    listed = [*sources.google_words(names, *parts), *collection.name_items]
    nouns = sources.dictionary_nouns(collection.data)
    # Camel Morph lists a place without its article.
    towns = {town.arabic for town in collection.towns if town.in_arab_country}
    stems = {name[2:] for name in towns if ARTICLE.match(name)} - set(collection.personal)
    glossed = [
        pair._replace(arabic="ال" * (pair.arabic in stems) + pair.arabic)
        for pair in sources.proper_nouns(collection.extra)
    ]
    yield from collection.spellings_among(
        [
            *sources.wikidata_words(names, *parts),
            *(pair._replace(weight=LIST_VOTES) for pair in listed),
            *(pair._replace(weight=GLOSS_VOTES) for pair in glossed),
            *(pair._replace(weight=MINED_VOTES * pair.weight**0.7) for pair in collection.mined),
            *(pair._replace(weight=LOANWORD_VOTES) for pair in nouns),
        ]
    )
    yield from summed(word for name in collection.people for word in name.words)


def word_votes(pairs: Iterable[NamePair]) -> Votes:
    """Going to Latin, a word keeps its article, whether or not its bearers write one."""
    votes = Votes()
    articles: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with_article = []
    for pair in pairs:
        units = WRITING.units(pair.arabic, "arabic"), WRITING.units(pair.latin, "latin")
        if len(units[0]) != 1 or len(units[1]) != 1 or len(units[1][0].text) < 2:
            continue
        latin = units[1][0].text
        votes.add(pair.latin, "latin", pair.arabic, pair.weight)
        article = LATIN_ARTICLE.match(latin)
        if pair.arabic.startswith("آل "):
            votes.add(pair.arabic, "arabic", f"Al {units[1][0].stem.title()}", pair.weight)
        elif not ARTICLE.match(pair.arabic) or not _has_article(pair, units[1][0].stem != latin):
            has_capitals = re.fullmatch("[A-Z].*[a-z'][A-Z][a-z]+", pair.latin)
            written = plain(pair.latin) if has_capitals else with_capitals(latin)
            votes.add(pair.arabic, "arabic", written, pair.weight)
        else:
            articles[pair.arabic]["el" if article and latin[0] == "e" else "al"] += bool(article)
            with_article.append(pair._replace(latin=latin[article.end() if article else 0 :]))
    for stem, arabic, weight, *_ in with_article:
        spelling = "el" if articles[arabic]["el"] > articles[arabic]["al"] else "al"
        votes.add(arabic, "arabic", f"{spelling}-{with_capitals(stem)}", weight)
    return votes


def favour_standard_vowels(votes: Votes, library: Iterable[NamePair]) -> None:
    standard: dict[str, tuple[float, str]] = {}
    for latin, arabic, count, *_ in library:
        key = name_key(arabic, "arabic", WRITING)
        standard[key] = max(standard.get(key, (0, "")), (count, _single_vowels(plain(latin))))
    for key, (_, wanted) in standard.items():
        spellings = votes.by_key.get(("arabic", key), {})
        for text, count in spellings.items():
            if _single_vowels(text) == wanted:
                spellings[text] += min(STANDARD_FACTOR * count, MOST_STANDARD_VOTES)


def _single_vowels(latin: str) -> str:
    return re.sub("a+", "a", latin.lower())


def _has_article(pair: NamePair, is_apart: bool) -> bool:
    """Whether a word's first two letters are the article, as they are not in Albert or Ilyas."""
    return is_apart or not re.match("[aeiou]*l", plain(pair.latin).lower())
