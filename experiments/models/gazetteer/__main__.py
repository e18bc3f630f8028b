"""Build the gazetteer: well-known people, places and organisations, and common names.

    python -m experiments.models.gazetteer DATA EXTRA fsa_translit/data/gazetteer

Each source votes for spellings. No entry is written by hand.
"""

import re
from pathlib import Path

from experiments.models.gazetteer.people import people_votes
from experiments.models.gazetteer.places import SMALLEST_FOREIGN_CITY, place_votes
from experiments.models.gazetteer.votes import ARTICLE, LATIN_ARTICLE, MIN_WORD_VOTES, Votes
from experiments.models.gazetteer.words import favour_standard_vowels, word_pairs, word_votes
from experiments.models.names import sources
from experiments.models.names.collection import Collection
from experiments.models.names.held_out import WRITING
from fsa_translit.automaton.rules import OTHER_SCRIPT, Script
from fsa_translit.names.known_names import KnownName, Use, name_key, write_gazetteer

EXONYM_FACTOR = 20
MIN_COMPOUND_VOTES, MIN_PART_VOTES = 5, 10
MOST_SPELLINGS, LEAST_SHARE = 3, 0.1


def entries_of(
    script: Script, words: Votes, people: Votes, places: Votes, exonyms: Votes
) -> dict[str, list[KnownName]]:
    rows = {}
    particles = {
        name_key(form, script, WRITING)
        for particle, latin in WRITING.variants
        for form in (latin, *particle.arabic)
        if particle.place == "alone" and " " not in particle.arabic[0]
    }
    tables = words, people, places, exonyms
    for key in {key for votes in tables for side, key in votes.by_key if side == script and key}:
        if key in particles:
            continue  # The rules spell these, and بن is seldom Bonn.
        common = words.ranked(script, key)
        is_compound = key.endswith(("الله", "الدين"))
        if common and common[0][1] < (MIN_COMPOUND_VOTES if is_compound else MIN_WORD_VOTES):
            common = []
        entries = _leading(common, Use.WORD)
        word_counts = dict(common)
        for text, votes in _leading_pairs(places.ranked(script, key)):
            # Inside a longer name, a place's spelling must not lose an article or beat a person's.
            is_obscure = votes < MIN_PART_VOTES and " " not in text
            is_risky = common or is_obscure or _loses_article(key, text, script)
            use = Use.WHOLE if is_risky else Use.PART
            entries.append(KnownName(text, votes + word_counts.get(text, 0), use))
        entries += _leading(people.ranked(script, key), Use.WHOLE)
        for text, votes in exonyms.ranked(script, key)[:1]:
            beats_places = all(votes > other for _, other in places.ranked(script, key))
            if beats_places and all(EXONYM_FACTOR * votes > entry.weight for entry in entries):
                entries.append(KnownName(text, EXONYM_FACTOR * votes, Use.EXONYM))
        if entries:
            rows[key] = sorted(entries, key=lambda entry: (-entry.weight, entry.text))
    return rows


def _loses_article(key: str, spelling: str, script: Script) -> bool:
    arabic, latin = (key, spelling.lower()) if script == "arabic" else (spelling, key)
    return bool(ARTICLE.match(arabic)) and not re.match(f"[aeiou]?l|{LATIN_ARTICLE.pattern}", latin)


def _leading_pairs(ranked: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return [pair for pair in ranked[:MOST_SPELLINGS] if pair[1] >= LEAST_SHARE * ranked[0][1]]


def _leading(ranked: list[tuple[str, float]], use: Use) -> list[KnownName]:
    return [KnownName(text, votes, use) for text, votes in _leading_pairs(ranked)]


def without_plain_people(
    rows: dict[str, list[KnownName]], script: Script, people: Votes
) -> dict[str, list[KnownName]]:
    """Leave out the people whose names the entries for their words spell just the same."""
    kept = dict(rows)
    for key, entries in rows.items():
        is_person = (script, key) in people.by_key and all(e.use is Use.WHOLE for e in entries)
        if is_person and _is_spelled_by_words(key, entries[0].text, rows):
            del kept[key]
    return kept


def _is_spelled_by_words(key: str, name: str, rows: dict[str, list[KnownName]]) -> bool:
    """Whether `key` can be cut into keys whose first entries are the words of `name`."""
    if not key or not name:
        return key == name
    for end in range(2, len(key) + 1):
        usual = next(
            (e.text for e in rows.get(key[:end], []) if e.use in (Use.WORD, Use.PART)), None
        )
        opens_name = usual and f"{name} ".lower().startswith(f"{usual} ".lower())
        if usual and opens_name and _is_spelled_by_words(key[end:], name[len(usual) + 1 :], rows):
            return True
    return False


def build(collection: Collection, folder: Path) -> None:
    words = word_votes(word_pairs(collection))
    people = people_votes(collection, words)
    favour_standard_vowels(words, sources.library_names(collection.names))
    places, exonyms = place_votes(collection)
    for script in OTHER_SCRIPT:
        rows = entries_of(script, words, people, places, exonyms)
        write_gazetteer(folder, script, without_plain_people(rows, script, people))
    towns = (town.arabic for town in collection.towns if town.population >= SMALLEST_FOREIGN_CITY)
    whole_names = {
        name for name in (*collection.personal, *towns) if re.fullmatch(r"(?!ال)\S+ة", name)
    }
    lines = "".join(f"{name}\n" for name in sorted(whole_names))
    (folder / "whole-names.txt").write_text(lines, "utf-8", newline="\n")


if __name__ == "__main__":
    data, extra, out = sources.folders_given(__doc__)
    build(Collection(data, extra), out)
