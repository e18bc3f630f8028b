"""Moses' tokeniser and detokeniser, through sacremoses."""

import re
import unicodedata
from collections.abc import Sequence

from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesPunctNormalizer, MosesTokenizer

from bitext.arabic import clean
from smt.preparation.knowledge import KNOWLEDGE
from smt.preparation.languages import ARABIC

_PROTECTED = re.compile(f"({'|'.join(KNOWLEDGE['protected'])})")
_SPACE_BEFORE_CLOSING = re.compile(f" (?=[{KNOWLEDGE['closing_punctuation']}])")
_LONGEST_WORD = 1000  # Some of Moses' patterns take quadratic time.


def tokenize_words(words: Sequence[str], language: str) -> list[list[str]]:
    """The tokens of each word, as if it stood inside a sentence and before a capital.

    Tokenising each distinct word once is many times faster than tokenising each line.
    """
    tokenizer = MosesTokenizer(language)
    punctuation = MosesPunctNormalizer(language, norm_quote_commas=False, norm_numbers=False)

    def tokenize(word: str) -> list[str]:
        word = clean(word) if language == ARABIC else unicodedata.normalize("NFC", word)
        if word.isalnum() or len(word) > _LONGEST_WORD:
            return word.split()
        tokens = []
        for place, part in enumerate(_PROTECTED.split(word)):
            if place % 2:
                tokens.append(part)
            elif part:
                padded = f"X {punctuation.normalize(part)} X"
                tokens += tokenizer.tokenize(padded, aggressive_dash_splits=True, escape=False)[1:-1]
        return tokens

    return list(map(tokenize, words))


def detokenize(sentences: Sequence[list[str]], language: str) -> list[str]:
    """Attach punctuation, and begin each sentence with a capital."""
    detokenizer, detruecaser = MosesDetokenizer(language), MosesDetruecaser()
    if language != ARABIC:
        sentences = [detruecaser.detruecase(" ".join(tokens)) for tokens in sentences]
    lines = (detokenizer.detokenize(tokens, unescape=False) for tokens in sentences)
    return [_SPACE_BEFORE_CLOSING.sub("", line).replace("@-@", "-") for line in lines]
