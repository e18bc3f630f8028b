"""Splitting a name into its words, and each word into a particle and a stem."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from fsa_translit.automaton.alphabet import OTHER_CODE, Alphabet, CodedWords, Ints, Trie
from fsa_translit.automaton.rules import END, Particle, Rules, Script

MAX_LETTERS = 48
"""A longer run of letters is no name, and is taken in pieces of this length."""

SUN_SOUND = "*"
NO_PARTICLE = -1

_SHORTEST_STEM = 2
_NOT_PLAIN = -1
# The columns of the table of forms: the letters taken off each end of the word, and the fewest that
# must be left. A fourth has the variant.
_HEAD, _TAIL, _LEAST_STEM = range(3)


class Variant(NamedTuple):
    """One Latin spelling of a particle. A model has a cost for each."""

    particle: Particle
    latin: str

    @property
    def is_written(self) -> bool:
        """Whether output may have this spelling. The others are only read."""
        return bool(self.latin) and self.latin in self.particle.latin


class NameWord(NamedTuple):
    """A word of a name, with any particle that belongs to it."""

    text: str
    stem: str
    variants: tuple[int, ...]
    """The variants that its particle may be, if it has one."""


def variants_of(rules: Rules) -> list[Variant]:
    """All the Latin spellings of all particles, in the order of a model's costs."""
    return [
        Variant(particle, latin)
        for particle in rules.particles
        for latin in (*particle.latin, *particle.also_read)
    ]


class _Form(NamedTuple):
    """One way to write a particle, in lower case."""

    text: str
    particle: Particle
    next_sound: str
    """What the stem must start with, if the particle has taken its sound."""


class Stems(NamedTuple):
    """Where the stems of many words lie. Each array has an entry for each word."""

    is_plain: NDArray[np.bool_]
    """Whether the word has only letters that need no normalising. If not, the rest is void."""
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    variants: NDArray[np.int64]
    """The first variant that the word's particle may be, or `NO_PARTICLE`."""


class Splitter:
    """Splits normalised names of one script."""

    def __init__(self, rules: Rules, alphabet: Alphabet, script: Script) -> None:
        self._rules, self._alphabet, self._script = rules, alphabet, script
        marks = alphabet.marks if script == "arabic" else ""
        self._marks = f"[{marks}]*+" if marks else ""
        self._in_key = str.maketrans("", "", marks + " ") if marks else str.maketrans("-", " ")
        self._variants: dict[tuple[str, str], tuple[int, ...]] = {}
        by_place: dict[str, dict[str, _Form]] = {"alone": {}, "after": {}, "before": {}}
        for number, variant in enumerate(variants_of(rules)):
            for form in self._forms_of(variant):
                key = self._key(form.particle.place, form.text)
                self._variants[key] = (*self._variants.get(key, ()), number)
                by_place[form.particle.place][form.text] = form
        # Places and forms are both in the order in which they are tried.
        self._forms = {
            place: sorted(forms.values(), key=lambda form: -len(form.text))
            for place, forms in by_place.items()
        }
        # A word of letters alone that starts and ends otherwise has no particle.
        alone, after, before = (
            [re.split("[ -]", form.text.strip(" -")) for form in forms]
            for forms in self._forms.values()
        )
        self._openings = tuple({words[0][:3] for words in alone + before})
        self._endings = tuple({words[-1][-3:] for words in after})
        self._is_letters = re.compile(f"[{rules.letters[script]}]{{1,{MAX_LETTERS}}}+").fullmatch

    def split(self, name: str) -> list[NameWord | str]:
        """The words of a name, and as strings whatever lies between them."""
        may_have_particle = name.startswith(self._openings) or name.endswith(self._endings)
        if not may_have_particle and self._is_letters(name):
            return [NameWord(name, name, ())]
        parts: list[NameWord | str] = []
        position = 0
        for match in self._word.finditer(name):
            if match.start() > position:
                parts.append(name[position : match.start()])
            position = match.end()
            if match.lastgroup is None:
                parts.append(NameWord(match[0], match[0], ()))
            else:
                place = "before" if match.lastgroup == "stem" else match.lastgroup
                variants = self._variants[self._key(place, match[place])]
                parts.append(NameWord(match[0], match["stem"] or match["host"] or "", variants))
        if position < len(name):
            parts.append(name[position:])
        return parts

    def find_stems(self, words: Sequence[str]) -> Stems:
        """Split many single words as `split` does, in a kernel."""
        heads, tails, table = self._joined_forms
        coded = self._alphabet.encode_any(words, self._script)
        found = np.empty(len(words), np.int64)
        _find_particles(coded, heads, tails, table, found)
        head, tail, _, variants = table[found].T
        return Stems(found != _NOT_PLAIN, head, np.diff(coded.starts) - 1 - tail, variants)

    def _key(self, place: str, written: str) -> tuple[str, str]:
        return place, written.translate(self._in_key)

    def _forms_of(self, variant: Variant) -> Iterator[_Form]:
        particle, latin = variant
        if self._script == "arabic":
            yield from (_Form(text, particle, "") for text in particle.arabic)
        elif SUN_SOUND in latin:
            for sound in sorted({s for sounds in self._rules.sun_letters.values() for s in sounds}):
                yield _Form(latin.lower().replace(SUN_SOUND, sound), particle, sound)
        elif latin:
            yield _Form(latin.lower(), particle, "")

    @cached_property
    def _word(self) -> re.Pattern[str]:
        alone, after, before = (
            "|".join(map(self._expression, forms)) or "(?!)" for forms in self._forms.values()
        )
        letter = f"[{self._rules.letters[self._script]}]"
        marked = f"(?:{letter}{self._marks})" if self._marks else letter
        stem = f"{marked}{{{_SHORTEST_STEM},{MAX_LETTERS}}}"
        return re.compile(
            f"(?P<alone>{alone})(?!{letter})"
            f"|(?P<host>{stem}?)(?P<after>{after})(?!{letter})"
            f"|(?P<before>{before})(?P<stem>{stem})"
            f"|{marked}{{1,{MAX_LETTERS}}}"
        )

    def _expression(self, form: _Form) -> str:
        gap = "[ -]" if self._script == "latin" else " " if form.particle.spaced else " ?"
        letters = "".join(gap if c in " -" else re.escape(c) + self._marks for c in form.text)
        return f"{letters}(?={form.next_sound})" if form.next_sound else letters

    @cached_property
    def _joined_forms(self) -> tuple[Trie, Trie, NDArray[np.int64]]:
        """The forms that need no space: a trie of those that open a word, one of those that end
        it, read backwards, and the table whose rows both give. Its last row is for no particle.
        """
        heads: dict[str, int] = {}
        tails: dict[str, int] = {}
        rows: list[tuple[int, int, int, int]] = []
        known = set(self._rules.letters[self._script])
        for place, forms in self._forms.items():
            for text, particle, next_sound in forms:
                is_spaced = self._script == "latin" or particle.spaced
                letters = text if is_spaced else text.replace(" ", "")
                if not known.issuperset(letters) or (next_sound and place != "before"):
                    continue
                variant = self._variants[self._key(place, text)][0]
                if place == "after":
                    tails.setdefault(letters[::-1], len(rows))
                    rows.append((0, len(letters), _SHORTEST_STEM, variant))
                else:
                    heads.setdefault(letters + (END if place == "alone" else next_sound), len(rows))
                    rows.append((len(letters), 0, _SHORTEST_STEM * (place == "before"), variant))
        table = np.array([*rows, (0, 0, 0, NO_PARTICLE)], np.int64)
        return self._alphabet.trie(heads), self._alphabet.trie(tails), table


@kernel
def _find_particles(words: CodedWords, heads: Trie, tails: Trie, table: Ints, found: Ints) -> None:
    """Give each word the first row of `table` that fits it, or `_NOT_PLAIN`."""
    for word in range(len(found)):
        start, end = words.starts[word], words.starts[word + 1] - 1
        is_plain = 0 < end - start <= MAX_LETTERS
        for i in range(start, end):
            is_plain &= words.codes[i] != OTHER_CODE
        found[word] = len(table) - 1 if is_plain else _NOT_PLAIN
        if not is_plain:
            continue
        for trie, first, stop, step in (heads, start, end + 1, 1), (tails, end - 1, start - 1, -1):
            node = 0
            for i in range(first, stop, step):
                node = trie.children[node, words.codes[i]]
                if node == 0:
                    break
                row = trie.values[node]
                if 0 <= row < found[word]:
                    stem = end - start - table[row, _HEAD] - table[row, _TAIL]
                    found[word] = row if stem >= table[row, _LEAST_STEM] else found[word]
