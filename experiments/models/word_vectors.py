"""Rebuild the shipped table of concepts from LaBSE's input vectors.

    python -m experiments.models.word_vectors DATA WORK

DATA is the folder of public data. Its English text, of which only the parts that may train shipped
models are read, chooses the concepts. WORK keeps each word's nearest concepts for a second run.
This needs the embeddings extra.

The concepts are the 8,192 commonest English lemmas. Reading LaBSE's full vectors in place of the
table lowered the mean AER of the XL-WA development sets by only 0.2, so that is not offered.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import regex

from aligner.embeddings.files import DEFAULT_ENCODER, EncoderFiles
from aligner.vectors.concepts import CONCEPTS, LEVELS, SENSES_IN_A_ROW, SHIPPED, ConceptTable
from bitext.text.vocabulary import in_blocks
from experiments.common import data_and_work, shippable_lines, table

ENDINGS = {"ies": ["y"], "ied": ["y"], "s": [""], "es": [""], "ed": ["e", ""], "ing": ["e", ""]}
NEAREST = 2 * SENSES_IN_A_ROW  # English words keep them all, and other words the first half.
CHANCE, SURE = 0.15, 0.4  # The cosines that get no weight and full weight.
WEIGHT_OF_RANK = np.array([1, 0.8, 0.7, 0.6, 0.6, 0.6])
ROWS = 250_000


def english_concepts(data: Path, known: dict[str, int]) -> list[list[str]]:
    """The forms of each of the commonest English lemmas."""
    text = "\n".join(shippable_lines(data, "en"))
    treebank = [row for row in table(data / "treebanks/en-ewt-train.conllu.gz") if len(row) > 2]
    counts = Counter([*re.findall("[a-z]+", text.lower()), *(row[1].lower() for row in treebank)])
    lemmatised = Counter((row[1].lower(), row[2].lower()) for row in treebank if row[3] != "PRON")
    lemmas = dict(pair for pair, _ in reversed(lemmatised.most_common()))

    def lemma(word: str) -> str:
        bases = (
            word.removesuffix(old) + new
            for old in ENDINGS
            for new in ENDINGS[old]
            if word.endswith(old)
        )
        return lemmas.get(word) or next((b for b in bases if len(b) > 3 and b in counts), word)

    forms = defaultdict(list)
    for word, count in counts.items():
        # Short and rare strings are abbreviations, or words of other languages.
        if word in known and count >= {1: 300, 2: 100, 3: 6}.get(len(word), 1):
            forms[lemma(word)].append(word)
    return sorted(forms.values(), key=lambda own: -sum(counts[form] for form in own))[:CONCEPTS]


def word_pieces(files: EncoderFiles) -> dict[str, int]:
    """The pieces that start a word, case-folded, commonest first. Lower case is preferred."""
    vocabulary, letters = files.tokenizer().get_vocab(), regex.compile(r"[\p{L}\p{M}]+")
    return {
        piece.casefold(): vocabulary.get(piece.lower(), vocabulary[piece])
        for piece in sorted(filter(letters.fullmatch, vocabulary), key=vocabulary.get)
    }


def nearest_concepts(files: EncoderFiles, pieces: list[int], concepts: list[list[int]]):
    """For each piece, its `NEAREST` concepts and their cosines."""
    mean = files.mean_input_vector()

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def vectors(ids):
        return unit(files.input_vectors(np.array(ids)) - mean)

    centres = unit(np.array([vectors(forms).sum(axis=0) for forms in concepts]))
    nearest, cosines = [], []
    for block in in_blocks(pieces, 256):
        products, rows = vectors(block) @ centres.T, np.arange(len(block))
        ranked = []
        for _ in range(NEAREST):
            best = products.argmax(axis=1)
            ranked.append((best, products[rows, best]))
            products[rows, best] = -1
        nearest.append(np.column_stack([best for best, _ in ranked]))
        cosines.append(np.column_stack([cosine for _, cosine in ranked]))
    return np.concatenate(nearest), np.concatenate(cosines)


def make_table(words: list[str], english: set[str], nearest, cosines) -> ConceptTable:
    weights = np.clip((cosines - CHANCE) / (SURE - CHANCE), 0, 1) * WEIGHT_OF_RANK
    levels = np.rint(weights * (LEVELS - 1))
    senses = np.where(levels > 1, nearest * LEVELS + levels, 0).astype(np.uint16)
    number = {word: n for n, word in enumerate(words) if senses[n, 0]}

    def adds_nothing(word: str) -> bool:
        """Whether the word's longest start in the table has the same nearest concept."""
        start = next((word[:n] for n in range(len(word) - 1, 2, -1) if word[:n] in number), None)
        return start is not None and nearest[number[start], 0] == nearest[number[word], 0]

    # Rare words go first, and only as many as must.
    spare = [word for word in reversed(number) if word not in english and adds_nothing(word)]
    extra = [word for word in number if word in english and senses[number[word], SENSES_IN_A_ROW]]
    for word in spare[: max(len(number) + len(extra) - ROWS, 0)]:
        del number[word]
    kept = list(number)[: ROWS - len(extra)]
    rows = (
        senses[[number[word] for word in kept], :SENSES_IN_A_ROW],
        senses[[number[word] for word in extra], SENSES_IN_A_ROW:],
    )
    return ConceptTable.of(kept + extra, np.concatenate(rows))


def main() -> None:
    data, work = data_and_work(__doc__)
    files, kept = EncoderFiles(DEFAULT_ENCODER), work / "nearest.npz"
    pieces = word_pieces(files)
    concepts = english_concepts(data, pieces)
    if not kept.exists():
        numbered = [[pieces[form] for form in forms] for forms in concepts]
        np.savez(kept, *nearest_concepts(files, list(pieces.values()), numbered))
    english = {form for forms in concepts for form in forms}
    make_table(list(pieces), english, *np.load(kept).values()).save(SHIPPED)


if __name__ == "__main__":
    main()
