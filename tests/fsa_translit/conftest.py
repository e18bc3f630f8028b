import pytest

from fsa_translit import FsaTransliterator, NamePair, read_rules, train

TINY_PAIRS = [
    NamePair("bar", "بار", 9),
    NamePair("barr", "بر", 3),
    NamePair("bir", "بر"),
    NamePair("bur", "بور", 40),
    NamePair("rabi", "ربي", 2),
    NamePair("rabbi", "ربي"),
    NamePair("baber", "بابر"),
    NamePair("pure", "بور", 2),
    NamePair("ribar", "ريبار"),
    NamePair("barbi", "باربي"),
    *(NamePair(f"{b}{v}r{w}b", "برب") for b in "bp" for v in "aiu" for w in ("", "a", "e")),
    *(NamePair(f"r{v}b{w}r", "ربر") for v in "ai" for w in "ae"),
    *(NamePair(f"{c}a{d}ar", f"{x}{y}ر") for c, x in ("bب", "rر") for d, y in ("bب", "rر")),
    *(NamePair(f"{c}a{d}ib", f"{x}{y}ب") for c, x in ("bب", "rر") for d, y in ("bب", "rر")),
]


@pytest.fixture(scope="session")
def shipped():
    return FsaTransliterator()


@pytest.fixture(scope="session")
def tiny_model():
    """So few rules that every path of a short word can be listed."""
    rules = read_rules()
    rules.consonants = {"ب": ["b", "p"], "ر": ["r"]}
    rules.carriers = {}
    rules.vowels = {"ا": ["a"], "و": ["u"], "ي": ["i", "e"], "اي": ["i"]}
    rules.short_vowels = {"a": ["a"], "e": ["e"], "i": ["i"], "u": ["u"]}
    rules.silent, rules.endings = [], ["e"]
    return train(TINY_PAIRS, {"rib": 500, "pier": 20}, rules)
