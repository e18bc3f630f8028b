"""Whole names of people, from Wikidata and from parallel text."""

import math
import re
from collections.abc import Iterator
from itertools import product

from bitext.arabic import clean
from experiments.models.gazetteer.votes import LATIN_ARTICLE, MINED_VOTES, Votes, plain
from experiments.models.names import sources
from experiments.models.names.collection import Collection, summed
from experiments.models.names.customary import have_same_consonants
from experiments.models.names.held_out import WRITING
from fsa_translit import NamePair
from fsa_translit.names.known_names import name_key

# The only bearer of a name of common words is unlikely to be the one that a user means, so his or
# her rare spelling of one of those words is left out.
COMMON_WORD_VOTES, RARE_SPELLING_SHARE, SLIP_SHARE = 100, 0.03, 0.003
PATRONYMS = (
    r"((?:A[bl]\w*[ -])?\w+ [Bb]int? (?:Abd\w* )?\w+) (?:[Bb]in|Al) ",
    r"((?:عبد )?\w+ بنت? (?:عبد )?\w+) (?:بن|آل) ",
)
FAMOUS_ALIASES, FAMOUS_ZIPF, FUNCTION_WORD_ZIPF = 2, 2.5, 5.6
NEIGHBOUR_VOTES_PER_ALIAS = 0.5
USUAL_SHARE = 0.15
FULL_NAME = re.compile("[A-Z][a-z]+ (?:[A-Za-z][a-z]+ )?[A-Z][A-Za-z]+")
CAPITALISED_RUN = re.compile(r"\b[A-Z]\w+(?: [A-Z]\w+)+")


def people_votes(collection: Collection, words: Votes) -> Votes:
    """The whole names of people. `words` has the votes for single words."""
    votes, labelled = Votes(), sources.labelled_people(collection.extra)
    _vote_for_arabs(votes, collection, words, [fame for pair, fame in labelled if pair.native])
    # People of Iran and its neighbours spell the same names otherwise: Soleimani, not Slimani.
    famous = [pair._replace(weight=n) for pair, n in labelled if n and not pair.native]
    for pair in collection.spellings_among(pair for pair in famous if " " in pair.latin):
        votes.add(pair.arabic, "arabic", plain(pair.latin), NEIGHBOUR_VOTES_PER_ALIAS * pair.weight)
    for pair in summed(_names_in_text(collection)):
        votes.add_both(pair._replace(weight=MINED_VOTES * pair.weight))
    for pair in _spelled_back(collection, words):
        if not votes.by_key.get(("arabic", name_key(pair.arabic, "arabic", WRITING))):
            votes.add(pair.arabic, "arabic", pair.latin, pair.weight)
    return votes


def _spelled_back(collection: Collection, words: Votes) -> Iterator[NamePair]:
    """Famous people whom only English sources name, with the likely Arabic for them.

    Word by word, ماري كوري would be Mary Corey.
    """
    personal = sources.personal_names(collection.extra)
    runs = CAPITALISED_RUN.findall("\n".join(sources.shippable_text(collection.data)[0]))
    named = sources.wordnet_people(collection.extra)
    english = sources.english_frequencies(collection.extra)
    personal -= {word for word, zipf in english.items() if zipf > FUNCTION_WORD_ZIPF}
    named |= {run for run in runs if personal.issuperset(run.lower().split())}
    fame = {name: sources.english_zipf(name, collection.extra) for name in sorted(named)}
    names = [
        name
        for name in sorted(fame, key=lambda name: -fame[name])
        if FULL_NAME.fullmatch(name)
        and name.split()[0].lower() in personal
        and fame[name] > FAMOUS_ZIPF
    ]
    asked = sorted({word for name in names for word in name.split()})
    arabic = {}
    for word, guessed in zip(asked, collection.judge.transliterate(asked, 2), strict=True):
        known = words.ranked("latin", name_key(word, "latin", WRITING))[:3]
        usual = [text for text, count in known if count >= USUAL_SHARE * known[0][1]]
        arabic[word] = list(dict.fromkeys(usual + [s.text for s in guessed[: 2 - bool(usual)]]))
    for name in names:
        for spelled in product(*map(arabic.__getitem__, name.split())):
            yield NamePair(name, " ".join(spelled))


def _vote_for_arabs(votes: Votes, collection: Collection, words: Votes, aliases: list[int]) -> None:
    """`aliases` has the number of each person's aliases."""
    for (whole, matched), fame in zip(collection.people, aliases, strict=True):
        latin_words = [unit.text for unit in WRITING.units(whole.latin, "latin")]
        if len(matched) > 1 and [word.latin for word in matched] == latin_words:
            arabic = " ".join(word.arabic for word in matched)  # Its label may have more words.
        elif (matched or fame) and " " in whole.arabic and have_same_consonants(whole, "HL"):
            arabic = whole.arabic
        else:
            continue
        found = [_share_and_votes(word, words) for word in matched] or [(1, 0)]
        shares, counts = zip(*found, strict=True)
        # Of two namesakes the more famous comes first, or else the one with the commoner spelling.
        weight = whole.weight + fame + math.prod(shares)
        votes.add(whole.latin, "latin", arabic, weight)
        is_odd = min(counts) >= COMMON_WORD_VOTES and min(shares) < RARE_SPELLING_SHARE
        # A spelling that one bearer among hundreds has is a slip, as are odd capitals.
        is_slip = min(shares) < SLIP_SHARE
        is_trusted = fame >= FAMOUS_ALIASES or not (is_odd or is_slip)
        if is_trusted and not re.search("[A-Z]{2}|(^|[ -])[a-z]{5}", whole.latin):
            votes.add(arabic, "arabic", plain(whole.latin), weight)
        # A prince is known by his own name and his father's.
        short = [
            re.match(pattern, name)
            for pattern, name in zip(PATRONYMS, (whole.latin, arabic), strict=True)
        ]
        if short[0] and short[1] and not is_slip:
            votes.add_both(NamePair(short[0][1].replace(" Bin ", " bin "), short[1][1], weight / 2))


def _names_in_text(collection: Collection) -> Iterator[NamePair]:
    """Runs of capitalised words in the parallel text whose spellings stand in a row in Arabic."""
    mined = {(pair.latin, pair.arabic) for pair in collection.mined}
    for english, arabic in zip(*sources.shippable_text(collection.data), strict=True):
        runs = [run.split() for run in CAPITALISED_RUN.findall(english)]
        words = re.findall(r"\w+", clean(arabic)) if runs else []
        for run, start in product(runs, range(len(words))):
            for first in {words[start], re.sub("^[وبل]", "", words[start])}:
                for skipped in (0, 1):  # The first word may be a title, or open the sentence.
                    latin = run[skipped:]
                    spelled = [first, *words[start + 1 : start + len(latin)]]
                    is_whole = len(spelled) == len(latin) > 1
                    if is_whole and mined.issuperset(zip(latin, spelled, strict=True)):
                        yield NamePair(" ".join(latin), " ".join(spelled))


def _share_and_votes(word: NamePair, words: Votes) -> tuple[float, float]:
    """How many of an Arabic word's votes go to this spelling, and how many it has."""
    ranked = words.ranked("arabic", name_key(word.arabic, "arabic", WRITING))
    total = sum(votes for _, votes in ranked)
    wanted = LATIN_ARTICLE.sub("", word.latin, 1).replace(" ", "").replace("-", "")
    own = sum(votes for text, votes in ranked if re.sub("[ -]", "", text.lower()).endswith(wanted))
    return max(own, 1) / max(total, 1), total
