"""All that the suite knows of one language."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from bitext.errors import UserError
from bitext.languages.scripts import Script, script_named
from bitext.languages.spelling import Orthography

UNDETERMINED = "und"


@dataclass(frozen=True)
class Language:
    """A language and the way in which it is written. Get one from `language_named`.

    Attributes:
        code: Its BCP 47 tag without script or region, such as `fa`; `und` if it is unknown.
        script: The ISO 15924 code of its script, such as `Arab`.
        cuts_characters: Whether words are cut into characters, as in raw Chinese or Thai.
        segmenter: The folder of the model that cuts clitics off its Arabic-script words.
        analyzer: The folder of the model that gives its tags, lemmas and name classes.
        folder: Where its data files are.
    """

    code: str
    script: str
    cuts_characters: bool = field(default=False, repr=False)
    segmenter: Path | None = field(default=None, repr=False)
    analyzer: Path | None = field(default=None, repr=False)
    folder: Path | None = field(default=None, repr=False)
    spelling: Orthography = field(default=Orthography(), repr=False)
    stem_letters: int = field(default=5, repr=False)
    stem_endings: tuple[str, ...] = field(default=(), repr=False)
    shortest_stem: int = field(default=3, repr=False)
    common_words: frozenset[str] = field(default=frozenset(), repr=False)
    telltale: str = field(default="", repr=False)
    alphabet: str = field(default="", repr=False)

    @property
    def tag(self) -> str:
        """The code, with the script if that is all that is known."""
        return f"{self.code}-{self.script}" if self.code == UNDETERMINED else self.code

    @property
    def writing(self) -> Script:
        return script_named(self.script)

    @property
    def right_to_left(self) -> bool:
        return self.writing.right_to_left

    @property
    def is_arabic(self) -> bool:
        """Whether Arabic's rules apply: true of its dialects, and not of Persian or Urdu."""
        return self.script == "Arab" and self.segmenter is not None

    def clean(self, text: str, keep_marks: bool = False) -> str:
        """Undo the ways of storing `text`, and keep its spelling and case.

        Presentation forms become letters and Arabic-script digits become ASCII. Invisible
        characters go, and so do Arabic-script vowel marks unless `keep_marks`.
        """
        return self.spelling.clean(text, keep_marks)

    def fold(self, cleaned: str) -> str:
        """Merge what writers use interchangeably. The result is a key, and is never shown."""
        return self.spelling.fold(cleaned)

    def fold_all(self, words: Sequence[str]) -> list[str]:
        """`fold` for many words at once, which is much faster. No word may hold a line feed."""
        return self.spelling.fold_all(words)

    def are_typical(self, folded: Sequence[str]) -> list[bool]:
        """Whether each folded word points to this language, among those of its script."""
        common, search = self.common_words, self._telltale.search
        if not self.telltale:
            return [word in common for word in folded]
        return [word in common or search(word) is not None for word in folded]

    def rules(self, name: str) -> dict[str, Any]:
        """The contents of `name`.toml in the language's folder, or nothing if it has none."""
        path = self.folder / f"{name}.toml" if self.folder else None
        return read_rules(path) if path and path.exists() else {}

    @cached_property
    def _telltale(self) -> re.Pattern[str]:
        return re.compile(self.telltale or "(?!)")


@cache
def read_rules(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
