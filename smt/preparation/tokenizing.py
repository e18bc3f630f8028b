"""Moses' tokeniser and detokeniser, through sacremoses."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesPunctNormalizer, MosesTokenizer

from bitext.arabic import clean, limit_marks
from smt.preparation.knowledge import KNOWLEDGE
from smt.preparation.languages import ARABIC

_PROTECTED = re.compile(f"({'|'.join(KNOWLEDGE['protected'])})")
_PUNCTUATED = re.compile(r"([^\w<]*)([^\W\d_]{2,})(\W*)")
_ANY_WORD = "Word"
_CLOSING, _JOINING = KNOWLEDGE["closing_punctuation"], KNOWLEDGE["joining_punctuation"]
_STRAY_SPACE = re.compile(f" (?=[{_CLOSING}{_JOINING}])|(?<= [{_JOINING}]) ")
_LONGEST_WORD = 1000  # Some of Moses' patterns take quadratic time.


def tokenize_words(words: Sequence[str], language: str) -> list[list[str]]:
    """The tokens of each word, as if it stood inside a sentence and before a capital.

    Tokenising each distinct word once is many times faster than tokenising each line.
    """
    tokenizer = MosesTokenizer(language)
    punctuation = MosesPunctNormalizer(language, norm_quote_commas=False, norm_numbers=False)
    abbreviations = {*tokenizer.NONBREAKING_PREFIXES, *tokenizer.NUMERIC_ONLY_PREFIXES}

    @cache
    def by_moses(part: str) -> str:
        padded = f"X {punctuation.normalize(part)} X"
        return " ".join(tokenizer.tokenize(padded, aggressive_dash_splits=True, escape=False)[1:-1])

    def tokenize(word: str) -> list[str]:
        if word.isalnum() or len(word) > _LONGEST_WORD:
            return word.split()
        around = _PUNCTUATED.fullmatch(word)
        if around and around[2] not in abbreviations:  # Then only the punctuation matters.
            return by_moses(around[1] + _ANY_WORD + around[3]).replace(_ANY_WORD, around[2]).split()
        parts = _PROTECTED.split(word)
        parts[::2] = map(by_moses, parts[::2])
        return " ".join(parts).split()

    text = "\t".join(words)
    text = clean(text) if language == ARABIC else unicodedata.normalize("NFC", limit_marks(text))
    return list(map(tokenize, text.split("\t")[: len(words)]))


def detokenize(sentences: Sequence[list[str]], language: str) -> list[str]:
    """Attach punctuation, and begin each sentence with a capital."""
    detokenizer, detruecaser = MosesDetokenizer(language), MosesDetruecaser()
    if language != ARABIC:
        sentences = [detruecaser.detruecase(" ".join(tokens)) for tokens in sentences]
    lines = (detokenizer.detokenize(tokens, unescape=False) for tokens in sentences)
    return [_STRAY_SPACE.sub("", line).replace("@-@", "-") for line in lines]
