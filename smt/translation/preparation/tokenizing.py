"""Moses' tokeniser and detokeniser, through sacremoses."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import pairwise, zip_longest

from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesPunctNormalizer, MosesTokenizer

from bitext.languages import ARABIC, ENGLISH, Language
from bitext.languages.spelling import limit_marks
from bitext.segmenter import segment_tokens
from smt.translation.preparation.marking import END, HIDDEN, MARK, MARKUP, SPACE, START
from smt.translation.preparation.rules import HYPHEN, TEXT_RULES

_PROTECTED = re.compile(f"({TEXT_RULES['joined_word']})")
_LEANS_BACK = re.compile(r"[-'’]\w")
_BESIDE = "Xqx"  # It stands for a mark while Moses reads the text that touches it.
_DETRUECASER = MosesDetruecaser()
_PUNCTUATED = re.compile(r"([^\w<]*)([^\W\d_]{2,})(\W*)")
_ANY_WORD = "Word"
_CLOSING, _JOINING = TEXT_RULES["closing_punctuation"], TEXT_RULES["joining_punctuation"]
_STRAY_SPACE = re.compile(f" (?=[{_CLOSING}{_JOINING}])|(?<= [{_JOINING}]) ")
_BETWEEN_PLAIN_WORDS = re.compile(
    r"(?<!\S)([A-Za-z\u0621-\u064a]++) (?=[A-Za-z\u0621-\u064a]++(?!\S))"
)
_LONGEST_WORD = 1000  # Some of Moses' patterns take quadratic time.


class _Tokenizer(MosesTokenizer):  # type: ignore[misc]
    """Keeps the sets of letters, which sacremoses makes again for each word with a full stop."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)
        self._punctuation = MosesPunctNormalizer(
            language, norm_quote_commas=False, norm_numbers=False
        )
        self.abbreviations = {*self.NONBREAKING_PREFIXES, *self.NUMERIC_ONLY_PREFIXES}

    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)

    def tokenize_each(self, parts: Collection[str]) -> dict[str, str]:
        """Tokenise all parts in one call, since Moses' patterns cost more to start than to run."""
        normal = self._punctuation.normalize("\t".join(["X", *parts, "X"]))
        mark = f"X{sha256(normal.encode('utf-8', 'replace')).hexdigest()[:12]}"
        text = normal.replace("\t", f" {mark} ")
        tokens = self.tokenize(text, aggressive_dash_splits=True, escape=False, return_str=True)
        return dict(zip(parts, tokens.split(mark)[1:-1], strict=True))


_tokenizer, _detokenizer = cache(_Tokenizer), cache(MosesDetokenizer)


def tokenize_words(words: Sequence[str], moses_code: str, language: Language) -> list[list[str]]:
    """The tokens of each word, as if it stood inside a sentence and before a capital.

    Tokenising each distinct word once is many times faster than tokenising each line. Each mark is
    a token. A word that leans on a mark, as و does in و2018, ends with `END`.
    """
    marked = {n: MARK.split(word) for n, word in enumerate(words) if START in word}
    prose = list({part for parts in marked.values() for part in _prose_of(parts)})
    plain = ["" if n in marked else word for n, word in enumerate(words)]
    tokens = _tokenize_prose(plain + prose, moses_code, language)
    by_part = dict(zip(prose, tokens[len(words) :], strict=True))
    for number, parts in marked.items():
        own = tokens[number]
        for part, stand_in, following in zip_longest(parts[::2], _prose_of(parts), parts[1::2]):
            own += by_part[stand_in]
            if stand_in != part:
                own[:] = filter(
                    None, (token.removeprefix(_BESIDE).removesuffix(_BESIDE) for token in own)
                )
            if following and following[1] != HIDDEN:
                if (
                    language.is_arabic
                    and following[1] != MARKUP
                    and part
                    and own
                    and own[-1].isalpha()
                ):
                    own[-1] += END
                own.append(following)
    return tokens[: len(words)]


def _prose_of(parts: list[str]) -> Iterator[str]:
    """What lies between marks. A hyphen or an apostrophe must seem to touch a word."""
    for index in range(0, len(parts), 2):
        part = parts[index]
        before = _BESIDE * (index > 0 and _LEANS_BACK.match(part) is not None)
        yield before + part + _BESIDE * (index + 1 < len(parts) and part[1:].endswith("-"))


def _tokenize_prose(words: Sequence[str], moses_code: str, language: Language) -> list[list[str]]:
    tokenizer, text = _tokenizer(moses_code), "\t".join(words)
    is_cleaned = language.script == ARABIC.script
    text = language.clean(text) if is_cleaned else unicodedata.normalize("NFC", limit_marks(text))
    words = text.split("\t")[: len(words)]
    if language.cuts_characters:
        return _cut_characters(words, language)
    tokens: list[list[str]] = list(map(str.split, words))
    punctuated, mixed = [], []
    for number, word in enumerate(words):
        if word.isalnum() or len(word) > _LONGEST_WORD:
            continue
        around = _PUNCTUATED.fullmatch(word)
        if around and around[2] not in tokenizer.abbreviations:  # Only the punctuation matters.
            punctuated.append((number, around[1] + _ANY_WORD + around[3], around[2]))
        else:
            mixed.append((number, _PROTECTED.split(word)))
    by_moses = tokenizer.tokenize_each(
        {*(shape for _, shape, _ in punctuated), *(p for _, parts in mixed for p in parts[::2])}
    )
    for number, shape, letters in punctuated:
        tokens[number] = by_moses[shape].replace(_ANY_WORD, letters).split()
    for number, parts in mixed:
        parts[::2] = map(by_moses.__getitem__, parts[::2])
        tokens[number] = " ".join(parts).split()
    return tokens


def _cut_characters(words: Sequence[str], language: Language) -> list[list[str]]:
    """Each token is spelled as the text has it, with its own width and punctuation."""
    segments = segment_tokens(words, language)
    edges = list(zip(segments.start.tolist(), segments.end.tolist(), strict=True))
    return [
        [token for start, end in edges[first:last] for token in word[start:end].split()]
        for word, (first, last) in zip(words, pairwise(segments.bounds.tolist()), strict=True)
    ]


def capitalize(words: list[str]) -> list[str]:
    """Begin each sentence with a capital."""
    return _DETRUECASER.detruecase(" ".join(words))


def detokenize(words: list[str], moses_code: str, language: Language) -> str:
    """Attach punctuation. Only spaces are taken away, and `HYPHEN` becomes a hyphen."""
    text = " ".join(words)
    if moses_code in (ENGLISH.code, ARABIC.code):
        # Their rules leave a space between two plain words, so Moses gets each run of those as one.
        text = _BETWEEN_PLAIN_WORDS.sub(rf"\1{SPACE}", text)
    line = _detokenizer(moses_code).detokenize([text], unescape=False).replace(SPACE, " ")
    if language.cuts_characters:
        letters = language.writing.all_letters
        line = re.sub(f"(?<=[{letters}]) (?=[{letters}])", "", line)
    return _STRAY_SPACE.sub("", line).replace(HYPHEN, "-")
