"""The text on which the aligner's shipped scorers are taught. All of it may train shipped models.

Spanish, French, Hungarian, Russian, Chinese and Japanese are left out, so that the benchmarks in
those languages show how the general scorer does on languages that it never saw.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bitext.text.lines import read_lines
from experiments.common import training_parts, treebank_sentences

Pair = tuple[str, str]

# The languages are of many families, word orders and scripts. Most are paired with English.
_PAIRS = """
eng-deu eng-fin eng-ita eng-tur eng-por eng-pol eng-heb eng-ukr eng-est eng-ron eng-kor eng-hin
eng-vie eng-ces eng-nld eng-ell eng-ind eng-lit eng-pes eng-cat eng-swh eng-tam eng-bul eng-kaz
deu-pol ita-ukr fin-heb tur-est por-vie
"""
_NTREX_CODES = {"pes": "fas", "swh": "swa", "ara": "arb"}
_RUN_OF_LINES = 20
_SHARES = 5  # Each language is taught on one of so many shares of the lines.
_TATOEBA_STEP = 30

# The teacher labels one line in so many of each English-Arabic part, favouring long sentences.
_ARABIC_STEPS = {"pud": 1, "xquad": 2, "geneval": 3, "tico19": 3, "mintaka": 16, "tatoeba": 20}
_DIALECTS = ("arz", "apc", "ary", "acm")


class TeachingText(NamedTuple):
    """The teacher labels the `taught` pairs. The `others` only add to the corpus."""

    taught: list[Pair]
    others: list[Pair]


@dataclass(frozen=True)
class Sources:
    """The folder of public data, NTREX-128's folder of texts, and a copy of OPUS-MT-testsets."""

    data: Path
    ntrex: Path
    opus: Path

    @classmethod
    def from_command_line(cls, description: str | None) -> "Sources":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("folders", type=Path, nargs=3)
        return cls(*parser.parse_args().folders)

    def news(self, language: str) -> list[str]:
        """The lines of NTREX-128 that are in neither our tuning set nor our test set."""
        files = (self.data / f"en-ar/news-{part}.en" for part in ("tune", "test"))
        held_out = {line.strip() for file in files for line in read_lines(file)}
        english = list(read_lines(self.ntrex / "newstest2019-src.eng.txt"))
        name = f"newstest2019-ref.{_NTREX_CODES.get(language, language)}.txt"
        lines = english if language == "eng" else read_lines(self.ntrex / name)
        return [x for x, key in zip(lines, english, strict=True) if key.strip() not in held_out]

    def flores(self, language: str) -> list[str]:
        folder = self.opus / "testsets/flores200_dataset/devtest"
        return list(read_lines(folder / f"{language}.devtest"))

    def tatoeba(self, source: str, target: str) -> list[Pair]:
        stem = self.opus / "testsets" / "-".join(sorted((source, target)))
        files = [stem / f"tatoeba-test-v2021-08-07.{side}" for side in (source, target)]
        if source != "eng" or not files[0].exists():
            return []
        return list(zip(*map(read_lines, files), strict=True))

    def prose(self, source: str, target: str) -> list[Pair]:
        sides = (self.news(side) + self.flores(side) for side in (source, target))
        return list(zip(*sides, strict=True))


def arabic_text(sources: Sources) -> TeachingText:
    english, arabic = (
        training_parts(sources.data, side)
        | {"pud": treebank_sentences(sources.data, f"{side}-pud")}
        for side in ("en", "ar")
    )
    text = TeachingText(sources.prose("eng", "ara"), [])
    for number, dialect in enumerate(_DIALECTS):
        pairs = list(zip(sources.flores("eng"), sources.flores(dialect), strict=True))
        text.taught.extend(pairs[number :: 2 * len(_DIALECTS)])
    for part, step in _ARABIC_STEPS.items():
        for line, pair in enumerate(zip(english[part], arabic[part], strict=True)):
            (text.others if line % step else text.taught).append(pair)
    return text


def general_texts(sources: Sources) -> dict[str, TeachingText]:
    """For each pair of languages, 1,652 pairs of prose, and after them any everyday sentences."""
    texts, shares = {}, dict[str, int]()
    for name in _PAIRS.split():
        source, target = name.split("-")
        share = shares.setdefault(target, len(shares) % _SHARES)
        texts[name] = text = TeachingText([], [])
        for line, pair in enumerate(sources.prose(source, target)):
            taught = line // _RUN_OF_LINES % _SHARES == share
            (text.taught if taught else text.others).append(pair)
        for line, pair in enumerate(sources.tatoeba(source, target)):
            (text.others if line % _TATOEBA_STEP else text.taught).append(pair)
    arabic = arabic_text(sources)  # Without its analysis, this is the one large corpus.
    texts["eng-ara"] = TeachingText(arabic.taught[::4], arabic.others)
    return texts
