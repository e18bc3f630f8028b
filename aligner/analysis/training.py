"""Training an analyser for one language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import word_evidence
from aligner.analysis.analyzer import Analyzer, TaggedWords
from aligner.analysis.conllu_reader import name_class_of, read_conllu
from aligner.analysis.facts import describe_entries
from aligner.analysis.lemmatizer_training import train_lemmatizer
from aligner.analysis.projection import Projection
from aligner.analysis.result import UPOS, NameClass
from aligner.analysis.shared_rules import model_for
from aligner.analysis.spelling import Spellings
from aligner.analysis.tagger import Tagger, templates_of
from aligner.analysis.tagger_training import TaggerSettings, TaggerTrainer
from aligner.analysis.word_evidence import Chosen, KeyedWords
from aligner.analysis.word_list import Column, WordList
from aligner.analysis.words import Words
from bitext.errors import UserError
from bitext.languages import Language
from bitext.links import check_against, read_links
from bitext.parallel import read_bitext
from bitext.segmenter import Kind
from bitext.segmenter.examples import LEXICON_COLUMNS, read_tables
from bitext.storage.digests import hash_lines
from bitext.text.lines import TextSource, name_of, read_lines, split_tokens
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText, run_sums

FOLDS = 5
TAGGING = {
    "en": TaggerSettings(features=70_000, epochs=10, dropout=0.2),
    "ar": TaggerSettings(features=20_000, epochs=10, dropout=0.2),
}
NAMING = {
    "en": TaggerSettings(features=50_000, epochs=5, dropout=0.1),
    "ar": TaggerSettings(features=70_000, epochs=3, dropout=0.1),
}
NAMELESS_STEP = 3
"""One in so many translated lines without a name is learned from; all would cost recall."""


@dataclass(frozen=True)
class TrainingFiles:
    """The files that an analyser learns from, as paths or lines. Only the treebank is required.

    `lexicons` have English, Arabic and WordNet's part of speech. `persons` and `places` have a name
    on each line. `labelled_names` has a token and its label on each line, and a blank line after
    each sentence. `text` is plain text; if it is Arabic, it may have an English `translation`, with
    `links` from that to it. `language` is a tag or a folder; by default it is detected.
    """

    treebank: TextSource
    lexicons: Sequence[TextSource] = field(default_factory=tuple)
    persons: TextSource = ()
    places: TextSource = ()
    labelled_names: TextSource = ()
    text: TextSource = ()
    translation: TextSource | None = None
    links: TextSource | None = None
    language: str | Language | None = None


def train_analyzer(files: TrainingFiles, encoding: str = "utf-8", seed: int = 0) -> Analyzer:
    """Learn tags, lemmas and name classes from `files`, which are in `encoding`."""
    data = _Data(files, encoding)
    language, gold = data.language, data.gold
    # What the word list says of a line must not come from that line, or it would be overtrusted.
    folds = [(data.word_list(treebank_lines=~lines), lines) for lines in _folds(len(gold))]
    word_list = data.word_list()

    words = data.treebank.words
    trainer = TaggerTrainer(templates_of(language, "tags"), len(UPOS))
    spellings, allowed = Spellings.of(words.forms), 1 << gold.tags[words.rows].astype(np.int32)
    for fold_list, lines in folds:
        facts = describe_entries(language, fold_list, words, spellings)
        trainer.add(facts, words.entry, words.bounds, allowed, lines)
    tagger = trainer.fit(TAGGING[model_for(language)], seed)

    name_tagger = _train_names(data, word_list, tagger, seed)
    lemmatizer = train_lemmatizer(gold, folds, word_list, seed)
    return Analyzer(language, word_list, tagger, name_tagger, lemmatizer, data.hashes)


class _Data:
    """The training files, read and checked."""

    def __init__(self, files: TrainingFiles, encoding: str) -> None:
        treebank, self.gold = read_conllu(files.treebank, encoding, files.language)
        if not len(self.gold.tags):
            raise UserError(f"{name_of(files.treebank, 'the treebank')} has no words to learn from")
        self.language = self.gold.written_in
        self.treebank = _keyed(treebank, self.language)
        self.named, self.name_labels = _read_labelled_names(
            files.labelled_names, self.language, encoding
        )
        lexicon = read_tables(files.lexicons, LEXICON_COLUMNS, encoding)
        names = [list(read_lines(source, encoding)) for source in (files.persons, files.places)]
        ambiguous = set(names[0]) & set(names[1])
        self.listed_names = {
            name_class: _keyed(
                TokenizedText.from_lines(n for n in lines if n not in ambiguous), self.language
            ).words
            for name_class, lines in zip((NameClass.PERSON, NameClass.LOCATION), names, strict=True)
        }
        self._fixed = [
            word_evidence.from_lexicon(self.language, lexicon),
            word_evidence.from_cues(self.language),
            *word_evidence.from_name_lists(names),
        ]
        self.text, self.projection = _read_text(files, self.language, encoding)
        if self.projection:
            self._fixed.append(self.projection.related(self.language, lexicon))
        self.hashes = {
            "treebank": treebank.digest(),
            "lexicons": hash_lines(map("\t".join, lexicon)),
            "names": hash_lines(chain(*names)),
            "labelled_names": self.named.text.text.digest(),
            "text": self.text.words.text.text.digest(),
        }

    def word_list(
        self, treebank_lines: Chosen | None = None, text_lines: Chosen | None = None
    ) -> WordList:
        """Build a word list from the lists and the chosen lines, which are by default all."""
        if treebank_lines is None:
            treebank_lines = np.ones(len(self.gold), np.bool_)
        if text_lines is None:
            text_lines = np.ones(len(self.text.words.text), np.bool_)
        columns: list[Column] = [
            *self._fixed,
            *word_evidence.from_treebank(self.treebank, self.gold, treebank_lines),
            *word_evidence.from_text(self.text, text_lines),
            *(self.projection.columns(text_lines) if self.projection else ()),
        ]
        return WordList.of(columns)


def _train_names(data: _Data, word_list: WordList, tagger: Tagger, seed: int) -> Tagger:
    trainer = TaggerTrainer(templates_of(data.language, "names"), len(NameClass))
    words = data.named
    tagged = TaggedWords.of(data.language, word_list, tagger, words)
    every_line = np.ones(len(words.text), np.bool_)
    trainer.add(tagged.facts, tagged.reading, words.bounds, 1 << data.name_labels, every_line)
    if data.projection:
        _add_projected_names(trainer, data, data.projection, tagger, seed)
    return trainer.fit(NAMING[model_for(data.language)], seed)


def _add_projected_names(
    trainer: TaggerTrainer, data: _Data, projection: Projection, tagger: Tagger, seed: int
) -> None:
    words, random = data.text.words, np.random.default_rng(seed)
    sampled = np.arange(len(words.text)) % NAMELESS_STEP == 0

    def lines_with(marked: Chosen) -> Chosen:
        return run_sums(marked, words.bounds) > 0

    for lines in _folds(len(words.text)):
        word_list = data.word_list(text_lines=~lines)
        tagged = TaggedWords.of(data.language, word_list, tagger, words)
        allowed = projection.allowed_names(tagged.tags)
        chosen = lines & (sampled | lines_with(allowed & 1 << NameClass.NONE == 0))
        trainer.add(tagged.facts, tagged.reading, words.bounds, allowed, chosen)
        # Translations name few people and places, so listed ones are also learned in their stead.
        swapped, is_swapped = words, np.zeros(len(allowed), np.bool_)
        for name_class, names in data.listed_names.items():
            if len(stems := (names.kind[names.entry] == Kind.WORD).nonzero()[0]):
                places = (allowed == 1 << name_class).nonzero()[0]
                swapped = swapped.with_others_at(places, names, random.choice(stems, len(places)))
                is_swapped[places] = True
        tagged = TaggedWords.of(data.language, word_list, tagger, swapped)
        chosen = lines & lines_with(is_swapped)
        trainer.add(tagged.facts, tagged.reading, words.bounds, allowed, chosen)


def _folds(lines: int) -> Iterator[Chosen]:
    """Lines are dealt out in runs, since neighbours share their rare words."""
    run = min(max(lines // (4 * FOLDS), 1), 500)
    fold = np.arange(lines) // run % FOLDS
    return (fold == number for number in range(FOLDS))


def _keyed(text: TokenizedText, language: Language) -> KeyedWords:
    return KeyedWords.of(Words.of(segment_text(text, language)))


def _read_text(
    files: TrainingFiles, language: Language, encoding: str
) -> tuple[KeyedWords, Projection | None]:
    if files.translation is None and files.links is None:
        return _keyed(TokenizedText.from_lines(read_lines(files.text, encoding)), language), None
    if files.translation is None or files.links is None or not files.text or not language.is_arabic:
        raise UserError("--translation and --links go together, with Arabic --text and treebank")
    pairs = read_bitext(files.translation, files.text, encoding)
    links, name = read_links(files.links, encoding=encoding), name_of(files.links, "the links")
    if len(links) != len(pairs):
        raise UserError(f"{name} has {len(links):,} lines, but the text has {len(pairs):,}")
    check_against(links, pairs.source, pairs.target, name)
    text = _keyed(pairs.target, language)
    return text, Projection.of(text, pairs.source, links)


def _read_labelled_names(
    source: TextSource, language: Language, encoding: str
) -> tuple[Words, NDArray[np.int32]]:
    """The words, and the name class of each."""
    lines, tokens, labels = list[str](), list[str](), list[int]()
    for number, line in enumerate(chain(read_lines(source, encoding), [""]), 1):
        if not (fields := split_tokens(line)):
            lines.append(" ".join(tokens))
            tokens = []
        elif len(fields) == 2:
            tokens.append(fields[0])
            labels.append(name_class_of(fields[1]))
        else:
            raise UserError.at(
                name_of(source), number, "expected a token and its label, or nothing"
            )
    text = TokenizedText.from_lines(lines)
    words = Words.of(segment_text(text, language))
    token = text.bounds[:-1].repeat(np.diff(words.bounds)) + words.text.token[words.rows]
    is_clitic = words.row_kind[words.rows] > Kind.PUNCTUATION
    classes = np.where(is_clitic, NameClass.NONE, np.array(labels, np.int32)[token])
    return words, classes.astype(np.int32)
