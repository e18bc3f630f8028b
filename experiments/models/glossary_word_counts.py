"""Rebuild the counts of words in general English and Arabic, which rank and respell terms.

    python -m experiments.models.glossary_word_counts DATA

DATA is the folder of public data, of which only the parts that may train shipped models are read.
The medical part is left out, since its words are not general language.
"""

import argparse
import gzip
from collections import Counter
from pathlib import Path

import numpy as np

from aligner.mining.terms.general_language import FILE
from bitext.languages import ARABIC, ENGLISH, Language
from bitext.segmenter import Kind
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText
from experiments.common import shippable_lines, table, treebank_sentences

PARTS = ("geneval", "xquad", "mintaka", "tatoeba")
FEWEST = 2
HEADWORD = 3  # A dictionary's spelling counts as this many uses.


def count_words(lines: list[str], language: Language) -> Counter[str]:
    """Count words without their clitics. The first of a line says nothing of its capital."""
    text = segment_text(TokenizedText.from_lines(lines), language)
    table = text.segments
    counted = table.kind[text.rows] == Kind.WORD
    if language == ENGLISH:
        counted &= text.token > 0
    counts = np.bincount(table.form_ids[text.rows[counted]], minlength=len(table.forms))
    in_script = language.writing.letter_runs.fullmatch
    return Counter(
        {w: n for w, n in zip(table.forms, counts.tolist(), strict=True) if in_script(w)}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for language in ENGLISH, ARABIC:
        lines = shippable_lines(data, language.code, PARTS)
        lines += treebank_sentences(data, f"{language.code}-pud")
        if language == ENGLISH:
            lines += treebank_sentences(data, "en-ewt-train")
        counts = count_words(lines, language)
        if language == ARABIC:
            headwords = [
                row[1] for path in sorted(data.glob("lexicons/*.gz")) for row in table(path)
            ]
            counts.update(
                {word: HEADWORD for word, n in count_words(headwords, ARABIC).items() if n}
            )
        rows = [f"{word}\t{count}\n" for word, count in sorted(counts.items()) if count >= FEWEST]
        assert language.folder is not None
        (language.folder / FILE).write_bytes(gzip.compress("".join(rows).encode(), mtime=0))
        print(f"{language.code}: {len(rows):,} words, {counts.total():,} uses")


if __name__ == "__main__":
    main()
