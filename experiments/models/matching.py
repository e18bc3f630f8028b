"""Train the model of spellings behind `match-names`.

    python -m experiments.models.matching DATA EXTRA fsa_translit/matching/data/model

It learns from Wikidata's training words and from four fifths of its people with names in Arabic
script. The other fifth, and Wikidata's dev and test words, are kept for measuring.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations, product
from pathlib import Path
from string import digits
from zlib import crc32

import numpy as np

from bitext.arabic import fold_all
from bitext.kernels.compiling import allocating_kernel
from experiments.models.names.sources import folders_given, wikidata_labels
from fsa_translit import read_pairs
from fsa_translit.matching.edit_kernels import (
    MAX_SYMBOLS,
    NOTHING,
    Floats,
    Sounds,
    deletion_place,
    place_of,
)
from fsa_translit.matching.spelling_model import SpellingModel, symbols
from fsa_translit.matching.words import NameSplitter

ROUNDS, HELD_OUT_STRIDE = 5, 5
MIN_COMMON_COUNT = 6
SPELLINGS_COMPARED, SAME_SPELLING = 6, 0.5
TYPING_ERROR = 0.004
"""The share of symbols that are replaced by any other, dropped or added."""

Pairs = Counter[tuple[str, str]]


def people(extra: Path, held_out: bool) -> list[tuple[str, str, str]]:
    """Rows of a Latin name, its kind (`en`, `fr` or `alias`) and the folded Arabic name."""
    rows = sorted({(latin, kind, arabic) for latin, arabic, *_, kind in wikidata_labels(extra)})
    return [row for row in rows if (crc32(row[2].encode()) % HELD_OUT_STRIDE == 0) == held_out]


def word_pairs(names: Iterable[tuple[str, str, float]]) -> Pairs:
    """Pair the stems of names whose two sides have as many words."""
    latin, arabic, counts = zip(*names, strict=True)
    sides = []
    for split in map(NameSplitter().split, (latin, arabic)):
        stems = np.array(fold_all(split.texts), object)[split.forms]
        sides.append(np.split(stems, split.bounds[1:-1]))
    pairs: Pairs = Counter()
    for ours, theirs, count in zip(*sides, counts, strict=True):
        if len(ours) == len(theirs):
            for (whole, stem), (arabic_whole, arabic_stem) in zip(ours, theirs, strict=True):
                # Only the Arabic shows for certain whether a word has an article.
                has_particle = arabic_whole != arabic_stem or not whole.startswith(("al", "el"))
                latin_form = stem if has_particle else whole
                if latin_form.isascii() and not arabic_stem.isascii():
                    pairs[latin_form, arabic_stem] += round(count)
    return pairs


def respellings(pairs: Pairs) -> Pairs:
    """Pairs of words in one script that spell the same word of the other, and each with itself."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (latin, arabic), count in pairs.items():
        spellings[latin][arabic] = spellings[arabic][latin] = count
    found: Pairs = Counter()
    for seen in spellings.values():
        commonest = [word for word, _ in seen.most_common(SPELLINGS_COMPARED)]
        if len(commonest) > 1:
            found.update(dict.fromkeys(permutations(commonest, 2), 1 / (len(commonest) - 1)))
            found.update({(word, word): SAME_SPELLING for word in commonest})
    return found


@allocating_kernel
def count_edits(
    chances: Floats, queries: Sounds, words: Sounds, weights: Floats, counts: Floats
) -> Floats:
    """Add each pair's expected edits to `counts`, and return the pairs' log probabilities."""
    found = np.empty(len(weights))
    forward, backward = np.empty((2, MAX_SYMBOLS + 1, MAX_SYMBOLS + 1))
    for pair in range(len(weights)):
        query = queries.symbols[queries.bounds[pair] : queries.bounds[pair + 1]]
        word = words.symbols[words.bounds[pair] : words.bounds[pair + 1]]
        height, width = len(query), len(word)
        forward[: height + 1, : width + 1] = 0
        forward[0, 0] = 1
        for is_forward in (True, False):
            for cell in range((height + 1) * (width + 1)):
                i, j = divmod(cell, width + 1)
                if not is_forward:
                    i, j = height - i, width - j
                    backward[i, j] = cell == 0
                for down, right in ((1, 1), (1, 0), (0, 1)):
                    if i + down <= height and j + right <= width:
                        place = place_of(i, height) if down else deletion_place(i, height)
                        ours = np.int64(query[i]) if down else NOTHING
                        theirs = np.int64(word[j]) if right else NOTHING
                        chance = chances[place, ours, theirs]
                        if is_forward:
                            forward[i + down, j + right] += forward[i, j] * chance
                        else:
                            onward = chance * backward[i + down, j + right]
                            backward[i, j] += onward
                            share = forward[i, j] * onward / forward[height, width]
                            counts[place, ours, theirs] += weights[pair] * share
        found[pair] = np.log(forward[height, width])
    return found


def fit_edits(pairs: Pairs, bigram_model: SpellingModel) -> tuple[Floats, Floats]:
    """EM, for pairs whose sides keep their scripts. It returns chances and which pairs are sound.

    From the third round a pair is left out if its words are likelier to be unrelated.
    """
    queries, words = (symbols().sounds_of(side) for side in zip(*pairs, strict=True))
    size, weights = len(symbols().names), np.sqrt(list(pairs.values()))
    chances, is_sound = np.full((3, size, size), 0.02), np.ones(len(pairs), bool)
    chances[:, NOTHING] = chances[:, :, NOTHING] = 0.05
    chances[:, np.arange(size), np.arange(size)] = 0.9
    for done in range(ROUNDS):
        counts = np.zeros_like(chances)
        found = count_edits(chances, queries, words, weights * is_sound, counts)
        if done > 1:
            is_sound = found > bigram_model.log_probabilities(queries)
        totals = counts.sum(1, keepdims=True)
        totals[:, 0, NOTHING] = counts.sum((1, 2))
        # An edit that is rare in one place borrows from the others.
        anywhere = counts.sum(0) / (totals.sum(0) + 1)
        chances = (counts + 10 * anywhere) / (totals + 10) + TYPING_ERROR / 10
    return chances, is_sound


def train(data: Path, extra: Path) -> SpellingModel:
    words = read_pairs(data / "names/wikidata/train.tsv")
    pairs = word_pairs(pair[:3] for pair in words)
    pairs += word_pairs((latin, arabic, 1) for latin, _, arabic in people(extra, held_out=False))
    names, size = symbols().names, len(symbols().names)

    sounds = symbols().sounds_of(sorted({word for pair in pairs for word in pair}))
    edged = np.insert(sounds.symbols, sounds.bounds, NOTHING)
    bigrams = np.full((size, size), 0.2)
    np.add.at(bigrams, (edged[:-1], edged[1:]), 1)
    bigrams[NOTHING, 1:] *= 2  # A word's script is given, and half of the words are in each.
    bigram_costs = np.log(bigrams.sum(1, keepdims=True) / bigrams).astype(np.float32)
    bigram_costs[NOTHING] -= np.log(2)
    bigram_model = SpellingModel(np.empty(0), bigram_costs, np.empty(0), {})

    is_sound = fit_edits(pairs, bigram_model)[1]
    pairs = Counter(
        {pair: n for (pair, n), kept in zip(pairs.items(), is_sound, strict=True) if kept}
    )
    every = (
        pairs + Counter({pair[::-1]: count for pair, count in pairs.items()}) + respellings(pairs)
    )
    edit_costs, initial_odds = np.zeros((2, 2, 3, size, size), np.float32), np.zeros((size, size))
    is_latin = np.array([name.isascii() for name in names])
    for ours, theirs in product((0, 1), repeat=2):
        some = Counter(
            {p: n for p, n in every.items() if (p[0].isascii(), p[1].isascii()) == (ours, theirs)}
        )
        edit_costs[ours, theirs] = -np.log(fit_edits(some, bigram_model)[0]).clip(max=0)
        block = np.outer(is_latin == ours, is_latin == theirs)
        firsts = 0.1 * block
        letters = tuple(map(symbols().initials_of, zip(*some, strict=True)))
        np.add.at(firsts, letters, np.sqrt(list(some.values())))
        unrelated = np.outer(firsts.sum(1), firsts.sum(0)) / firsts.sum()
        initial_odds[block] = np.log(firsts[block] / unrelated[block])
    # A number is only ever written as itself.
    numerals = [names.index(digit) for digit in digits]
    edit_costs[..., numerals, numerals] = 0
    return SpellingModel(edit_costs, bigram_costs, initial_odds, common_pairs(pairs))


def common_pairs(pairs: Pairs) -> dict[tuple[str, str], int]:
    """The pairs whose Arabic word was seen several times."""
    totals: Counter[str] = Counter()
    for (_, arabic), count in pairs.items():
        totals[arabic] += count
    return {pair: pairs[pair] for pair in sorted(pairs) if totals[pair[1]] >= MIN_COMMON_COUNT}


if __name__ == "__main__":
    data, extra, out = folders_given(__doc__)
    train(data, extra).save(out, overwrite=True)
