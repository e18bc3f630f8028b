"""Words whose cuts are known, wholly or in part, from each kind of training file."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, product
from typing import Any

from bitext import arabic
from bitext.errors import UserError
from bitext.formats.tables import read_rows
from bitext.languages import ARABIC
from bitext.segmenter.clitics import Affix, load_clitics
from bitext.segmenter.treebank import TreebankToken, TreebankWord
from bitext.text.lines import TextSource, name_of

ARABIC_WORD = re.compile(f"[{arabic.LETTERS}]+")
LEXICON_COLUMNS = "English", "Arabic", "part of speech"
ROMANIZATION_COLUMNS = "Arabic", "romanisation", "count"
_NO_HAMZA = str.maketrans("أإآ", "ااا")

# How much one example of each source counts.
TREEBANK_WEIGHT, ROMANIZED_WEIGHT, LEXICON_WEIGHT, NAME_WEIGHT = 5.0, 0.5, 0.3, 0.25

# The lists that a stem can be in, as bits.
NOUN, VERB, NAME, FUNCTION_WORD, ATTESTED = 1, 2, 4, 8, 16


@dataclass(frozen=True)
class Example:
    """A word and what is known of its cut. `None` is unknown; `proclitics` omits the article."""

    word: str
    proclitics: tuple[str, ...]
    article: bool | None
    pronoun: str | None
    stem_end: str | None
    weight: float

    def allows(self, prefix: Affix, suffix: Affix, stem: str) -> bool:
        forms = prefix.forms
        article = forms[-1:] == (load_clitics().rules["article"],)
        return (
            forms[: len(forms) - article] == self.proclitics
            and self.article in (None, article)
            and self.pronoun in (None, suffix.letters)
            and stem.endswith(self.stem_end or "")
        )


@dataclass(frozen=True)
class ListedExamples:
    """Examples that come from one line of a list, and so are held out together."""

    listed: int
    examples: list[Example]


@cache
def _training_rules() -> dict[str, Any]:
    return ARABIC.rules("segmenter_training")


def read_tables(
    sources: Iterable[TextSource], columns: tuple[str, ...], encoding: str
) -> list[list[str]]:
    """The clean rows of TSV or CSV files, less any columns after these."""
    expected, rows = f"expected {', '.join(columns)}", list[list[str]]()
    for source in sources:
        first = len(rows)
        for number, cells in read_rows(source, encoding):
            if len(cells) < len(columns):
                raise UserError.at(name_of(source), number, expected)
            rows.append(list(map(arabic.clean, cells[: len(columns)])))
        if not any(arabic.has_arabic(row[columns.index("Arabic")]) for row in rows[first:]):
            raise UserError(f"{name_of(source)} has no Arabic in its Arabic column: {expected}")
    return rows


def _built(proclitics: str, stem: str, pronoun: str, weight: float) -> Example:
    """The example made by attaching space-separated proclitics and a pronoun to a stem."""
    clitics = load_clitics()
    forms = tuple(proclitics.split())
    article = clitics.rules["article"] in forms
    word = clitics.attach(forms, stem, pronoun)
    return Example(word, forms[: len(forms) - article], article, pronoun, stem, weight)


def from_function_words() -> Iterator[ListedExamples]:
    rules, training_rules = load_clitics().rules, _training_rules()
    for group, prepositions, pronouns in (
        ("uncut", [""], [""]),
        ("governed", rules["prepositions"][:2], [""]),
        ("hosts", [""], rules["pronouns"]),
    ):
        for word in training_rules[group].split():
            examples = [
                _built(f"{conjunction} {preposition}", word, pronoun, weight)
                for (conjunction, weight), preposition, pronoun in product(
                    zip(["", *rules["conjunctions"]], (6, 3, 1.5), strict=False),
                    prepositions,
                    pronouns,
                )
            ]
            # With a first or second person, these are often other words: بني, كلي, معنا.
            yield ListedExamples(
                FUNCTION_WORD,
                [
                    replace(e, weight=e.weight / 8) if e.pronoun and e.pronoun[0] != "ه" else e
                    for e in examples
                ],
            )


def from_treebank(sentences: Iterable[list[TreebankToken]]) -> Iterator[ListedExamples]:
    counts = Counter(
        example
        for sentence in sentences
        for token in sentence
        for is_arabic, words in groupby(token.words, _is_arabic)
        if is_arabic and (example := _from_words(token, list(words)))
    )
    for example, count in counts.items():
        yield ListedExamples(ATTESTED, [replace(example, weight=TREEBANK_WEIGHT * count**0.6)])


def _is_arabic(word: TreebankWord) -> bool:
    return ARABIC_WORD.fullmatch(arabic.clean(word.form)) is not None


def _from_words(token: TreebankToken, words: list[TreebankWord]) -> Example | None:
    rules = load_clitics().rules
    written = ARABIC_WORD.findall(arabic.clean(token.text))
    forms = [arabic.clean(word.form) for word in words]
    pronoun = forms.pop() if len(forms) > 1 and forms[-1] in rules["pronouns"] else ""
    if len(written) != 1 or any(len(form) > 1 for form in forms[:-1]):
        return None
    stem, host = forms[-1], words[len(forms) - 1]
    lemma = arabic.clean(host.lemma)
    article: bool | None = False
    if stem.startswith(rules["article"]):
        in_lemma = arabic.fold(lemma).startswith(rules["article"])
        article = (None if host.tag in ("PROPN", "X") else False) if in_lemma else True
    elif forms[-2:-1] == ["ل"] and stem[0] == "ل":  # The spelling of للغة does not tell.
        article = not lemma.startswith(stem[:2]) or "Definite=Def" in host.features
        article = None if lemma.startswith(rules["article"]) else article
    stem_end = _free_ending(stem, lemma, host) if pronoun else None
    return Example(written[0], tuple(forms[:-1]), article, pronoun, stem_end, 1)


def _free_ending(stem: str, lemma: str, word: TreebankWord) -> str | None:
    """How a stem ends without its pronoun, for treebanks that keep it as written."""
    rules = load_clitics().rules
    for rule in rules["hosts"]:
        if stem == rule["written"]:
            return str(rule["free"])
    for rule in rules["junctions"]:
        if stem.endswith(rule["written"]):
            free = stem.removesuffix(rule["written"]) + rule["free"]
            if rule.get("always") or free == lemma:
                return str(free)
            unchanged = stem == lemma or (word.tag == "VERB" and rule["free"] == "ة")
            return stem if unchanged or stem.endswith("ات") else None
    return stem


def from_romanizations(rows: Iterable[list[str]]) -> Iterator[ListedExamples]:
    """Rows of word, ALA-LC romanisation and count."""
    training_rules, article = _training_rules(), load_clitics().rules["article"]
    spelled = training_rules["romanized_proclitics"]
    for word, romanized, count in rows:
        *heads, stem = romanized.split("-")
        if not (ARABIC_WORD.fullmatch(word) and count.isdecimal() and stem):
            continue
        if any(head.lower() not in spelled for head in heads):
            continue
        forms = " ".join(spelled[head.lower()] for head in heads).split()
        proclitics = tuple(form for form in forms if form != article)
        pronoun, stem_end = ("", None) if article in forms else _romanized_pronoun(word, stem)
        weight = ROMANIZED_WEIGHT * min(int(count), 1000) ** 0.3
        example = Example(word, proclitics, article in forms, pronoun, stem_end, weight)
        yield ListedExamples(NAME if stem != stem.lower() else ATTESTED, [example])


def _romanized_pronoun(word: str, romanized: str) -> tuple[str | None, str | None]:
    """The pronoun and the stem's last letters, as far as a romanisation shows them."""
    training_rules, rules = _training_rules(), load_clitics().rules
    is_name = romanized != romanized.lower()

    def ends(pattern: str) -> bool:
        return re.search(f"(?:{pattern})$", romanized) is not None

    for pronoun, pattern in training_rules["romanized_pronouns"].items():
        if word.endswith(pronoun) and ends(pattern):
            stem = word.removesuffix(pronoun)
            if is_name or len(stem) < 3:
                return None, None
            if stem.endswith("ت") and ends(training_rules["romanized_endings"]["ta_marbuta"]):
                return pronoun, "ة"
            for rule in rules["junctions"]:
                if stem.endswith(rule["written"]):
                    return pronoun, rule["free"] if rule.get("always") else None
            return pronoun, None
    return "" if is_name or ends(training_rules["romanized_endings"]["no_pronoun"]) else None, None


def from_names(names: Iterable[str], generator: random.Random) -> Iterator[ListedExamples]:
    """Each word of each name, bare and behind a clitic."""
    rules = load_clitics().rules
    for name in dict.fromkeys(ARABIC_WORD.findall(arabic.clean(" ".join(names)))):
        if len(name) < 3:
            continue
        if name.startswith(rules["article"]):  # الجزائر has the article and الكسندر has none.
            yield ListedExamples(NAME, [Example(name, (), None, "", None, NAME_WEIGHT)])
        else:
            clitic = generator.choice(_training_rules()["proclitics"]["name"])
            bare = _built("", name, "", NAME_WEIGHT)
            yield ListedExamples(NAME, [bare, _built(clitic, name, "", NAME_WEIGHT / 5)])


def from_lexicon(rows: Iterable[list[str]], generator: random.Random) -> Iterator[ListedExamples]:
    """Rows of English, Arabic and WordNet's part of speech. Each lemma is inflected at random."""
    rules, training_rules = load_clitics().rules, _training_rules()
    for lemma, is_verb in dict.fromkeys((row[1], row[2] == "v") for row in rows):
        if not ARABIC_WORD.fullmatch(lemma) or lemma.startswith(rules["article"]) or len(lemma) < 2:
            continue
        examples = [_built("", lemma, "", LEXICON_WEIGHT)]
        for word_class in ("perfect", "imperfect") * 2 if is_verb else ("noun",) * 2:
            pattern = generator.choice(training_rules["inflections"][word_class])
            base = lemma.lstrip("اأإ") if word_class == "imperfect" else lemma
            if not pattern.endswith("*"):
                base = base.rstrip("ةى")
            proclitics = generator.choice(training_rules["proclitics"][word_class])
            takes_pronoun = rules["article"] not in proclitics and generator.random() < 0.3
            pronoun = (
                generator.choice(training_rules["pronouns"][word_class]) if takes_pronoun else ""
            )
            examples.append(_built(proclitics, pattern.replace("*", base), pronoun, LEXICON_WEIGHT))
        yield ListedExamples(VERB if is_verb else NOUN, examples)


def with_variants(entry: ListedExamples, generator: random.Random) -> ListedExamples:
    """Add spellings without hamza, and the other persons, which news and titles seldom have."""
    found = list(entry.examples)
    first = found[0]
    if entry.listed == ATTESTED and first.pronoun:
        other = generator.choice(_training_rules()["pronouns"]["swapped"])
        word = first.word.removesuffix(first.pronoun) + other
        found.append(replace(first, word=word, pronoun=other, weight=first.weight / 2))
    for example in list(found):
        if (word := example.word.translate(_NO_HAMZA)) != example.word:
            end = example.stem_end and example.stem_end.translate(_NO_HAMZA)
            found.append(replace(example, word=word, stem_end=end, weight=example.weight / 2))
    return ListedExamples(entry.listed, found)
