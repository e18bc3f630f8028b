"""All that a translation must or may do beside what the phrase table says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from bitext.errors import UserError
from smt.translation.decoder.constraints import Mode
from smt.translation.morphology.model import FactoredModel
from smt.translation.preparation import Preparer
from smt.translation.preparation.rules import TEXT_RULES
from smt.translation.translating.analysis import add_readings
from smt.translation.translating.backing_off import offer_through_lemmas
from smt.translation.translating.given import given_translation
from smt.translation.translating.joined_words import JoinedWords
from smt.translation.translating.names import NameHandler
from smt.translation.translating.numbers import scale_words
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.xml_input import obey_directives

if TYPE_CHECKING:
    from smt.translation.translating.terms import EnforcedTerms


@dataclass(frozen=True)
class Demands:
    source: Preparer
    target: Preparer
    xml_input: str
    terms: "EnforcedTerms | None"
    names: NameHandler
    analyses: bool
    """Whether the source's lemmas and names are to be found."""
    has_own_names: bool
    joined_words: JoinedWords | None
    lemmas: FactoredModel | None

    def unloaded(self) -> "Demands":
        """Return a copy for another process, which opens a speller and a term finder of its own."""
        return replace(self, terms=self.terms and replace(self.terms), names=replace(self.names))

    def place(self, sentences: Sequence[SourceSentence], name: str) -> None:
        """Fill in the constraints of the sentences of the input `name`.

        Each demand gives way to those that come before it here.
        """
        for sentence in sentences:
            self._obey_markup(sentence, name)
        if self.terms:
            self.terms.enforce(sentences)
        persons = add_readings(sentences, self.source.rules) if self.analyses else None
        if self.has_own_names:
            self.names.enforce_own(sentences)
        if persons:
            self.names.protect_persons(sentences, persons)
        if self.source.is_arabic_source and self.joined_words:
            self.joined_words.part(sentences)
        scales = scale_words(self.source.rules), scale_words(self.target.rules)
        optional = self._optional_words()
        for sentence in sentences:
            if optional:
                sentence.protect_letters()
                sentence.allow_omitting(optional)
                sentence.mark_definite()
            if self.source.is_arabic_source:
                sentence.drop_opening_conjunction()
            sentence.protect_scales(*scales)
            sentence.protect_literals(takes_pronouns=self.target.segment == "clitics")
            if not self.source.tokenized:
                sentence.protect_initials()
                sentence.protect_punctuation()
        if self.lemmas:
            offer_through_lemmas(sentences, self.lemmas, self.source.rules)

    def _optional_words(self) -> set[str]:
        if not (self.source.role and self.source.is_analysed and self.target.rules.is_arabic):
            return set()
        return set(TEXT_RULES["optional_in_arabic"].get(self.source.rules.code, ()))

    def _obey_markup(self, sentence: SourceSentence, name: str) -> None:
        if sentence.directives and self.xml_input != "ignore":
            given = partial(given_translation, self.target)
            try:
                obey_directives(sentence, cast(Mode, self.xml_input), given)
            except UserError as error:
                raise UserError.at(name, sentence.line, str(error)) from error
