"""What to write for a word that the phrase table lacks."""

from dataclasses import dataclass

from bitext.errors import UserError
from bitext.formats.moses_escaping import escape
from smt.translation.decoder import Guess, Token
from smt.translation.translating.analysis import are_listed
from smt.translation.translating.names import NameHandler
from smt.translation.translating.relatives import Relatives

POLICIES = ("translit", "copy", "drop")
_SHORTEST_WORD, _LONGEST_ACRONYM = 3, 7


def is_common_word(token: Token) -> bool:
    """Whether it is no name or acronym. That can be told only if its sentence was analysed."""
    word = token.written
    if not token.lemma or not word.isalpha() or len(word) < _SHORTEST_WORD:
        return False
    if word.removesuffix("s").isupper():
        return len(word) > _LONGEST_ACRONYM
    return word.islower() or not token.is_name


@dataclass(frozen=True)
class UnknownWords:
    """A `Guesser`. What it can neither translate nor spell is copied, and no number is dropped."""

    relatives: Relatives
    names: NameHandler
    policy: str = "translit"

    def __post_init__(self) -> None:
        if self.policy not in POLICIES:
            raise UserError(f"--unknown must be one of {', '.join(POLICIES)}")

    def __call__(self, tokens: list[Token]) -> list[list[Guess]]:
        if self.policy != "translit":
            return [[Guess(self._copy_or_drop(token.written))] for token in tokens]
        found = {t: self.relatives.translations(t) if is_common_word(t) else [] for t in tokens}
        names = self._names_among([token for token in tokens if not found[token]])
        spelled = self.names.spell(token.written for token in names)
        found |= {token: spelled[token.written] for token in names}
        return [found[token] or [Guess([escape(token.written)])] for token in tokens]

    def _copy_or_drop(self, word: str) -> list[str]:
        return [] if self.policy == "drop" and not any(map(str.isdigit, word)) else [escape(word)]

    def _names_among(self, tokens: list[Token]) -> list[Token]:
        """A word that has no translation is taken for a name, unless it is known to be none."""
        source = self.relatives.source
        tokens = [token for token in tokens if self.names.can_spell(token.written)]
        doubtful = [token for token in tokens if not token.is_name]
        common = {t for t in doubtful if source.cases.get(t.written.lower(), "").islower()}
        if analysed := [token for token in doubtful if token.lemma]:
            listed = are_listed([token.lemma for token in analysed], source.rules)
            common.update(token for token, found in zip(analysed, listed, strict=True) if found)
        return [token for token in tokens if token not in common]
