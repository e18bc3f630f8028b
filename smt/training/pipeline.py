"""From parallel text to a tuned model folder, step by step."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from aligner import Alignment, Entry, mine_lexicon, read_glossary
from aligner.lexicon.mining import lexicon_lines
from bitext.errors import UserError
from bitext.folders import hash_lines
from bitext.links import Links, read_links
from bitext.output import write_lines
from bitext.parallel import read_bitext, read_pairs
from bitext.shards import Progress, Workers, no_progress, thread_count
from bitext.text import PathLike, TextSource, name_of, split_tokens
from bitext.vocabulary import TokenizedText
from smt.aligning import align
from smt.decoder.binary import has_binary, save_binary
from smt.lm import LanguageModel, read_arpa, write_arpa
from smt.lm.trie import UNKNOWN
from smt.mosesfiles.config import write_config
from smt.phrases import add_lexicon, write_phrase_table, write_reordering_table
from smt.preparation.texts import joined_lines
from smt.training.corpus import Corpus, prepare_corpus
from smt.training.engines import BuiltinEngine, Engine, LexicalFiles, MosesEngine, TuningSet
from smt.training.engines.programs import Programs, check_safe
from smt.training.lexicons import prepare_lexicon, with_extra_pairs
from smt.training.settings import Settings
from smt.training.workshop import Workshop
from smt.translation import folder as names
from smt.translation.translator import check_lengths

_log = logging.getLogger(__name__)
_TUNING_SETTINGS = ("tune_rounds", "seed")
_MOST_UNKNOWN = 0.2
_LEAST_MINED_WEIGHT = 0.1


def moses_train(
    source: TextSource,
    target: TextSource | None,
    output: PathLike,
    *,
    mono: Sequence[TextSource] = (),
    tune: tuple[TextSource, TextSource] | None = None,
    links: TextSource | None = None,
    lexicon: TextSource | None = None,
    lm: PathLike | None = None,
    moses_home: PathLike | None = None,
    overwrite: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> None:
    """Train a phrase-based system into the folder `output`. `options` are the fields of `Settings`.

    Each text is a path or a list of lines, and `mono` is a list of such texts.
    """
    settings, workers = Settings(**options), Workers(threads, progress)
    if isinstance(mono, str | os.PathLike):
        mono = [mono]
    if links is not None and settings.aligner == "giza":
        raise UserError("give either --links or --aligner giza")
    if lm is not None and mono:
        raise UserError("give either --lm or --mono, the text to learn a language model from")
    workshop = Workshop(output, overwrite, [source, target, links, lexicon, lm, *mono])
    engine: Engine = BuiltinEngine(settings, workers)
    if settings.engine == "moses":
        programs = Programs.find(moses_home, settings, needs_lmplz=lm is None)
        engine = MosesEngine(settings, programs, check_safe(workshop.folder), thread_count(threads))

    progress("preparing text", 0, 1)
    tuning = None if tune is None else _read_tuning_set(*tune, encoding)
    hold_out = tune is None and settings.tune_rounds > 0
    raw = read_bitext(source, target, encoding)
    corpus = prepare_corpus(raw, mono, links, settings, hold_out, encoding)
    if corpus.held_out:
        tuning = TuningSet(*map(list, zip(*corpus.held_out, strict=True)))
    glossary = [] if lexicon is None else read_glossary(lexicon, encoding)
    users_lm = None if lm is None else _read_users_lm(lm, corpus, threads)

    kept = {key: value for key, value in asdict(settings).items() if key not in _TUNING_SETTINGS}
    workshop.open(kept, _digests(corpus, glossary, users_lm))
    steps = _Steps(workshop.folder, corpus, settings, engine, workers)
    steps.save_preparers()
    steps.language_model(users_lm)
    has_lexicon_score = steps.tables(glossary)
    order = users_lm.order if users_lm else settings.order
    config = names.untuned_config(order, has_lexicon_score, settings.distortion_limit)
    write_config(config, workshop.folder / names.CONFIG)
    if tuning is not None and settings.tune_rounds:
        weights = engine.tune(workshop.folder, tuning)
        write_config(config.with_weights(weights), workshop.folder / names.CONFIG)
    workshop.finish()


@dataclass(frozen=True)
class _Steps:
    """Each step is skipped if its last product is already there."""

    folder: Path
    corpus: Corpus
    settings: Settings
    engine: Engine
    workers: Workers

    def save_preparers(self) -> None:
        for name, preparer in zip(names.PREPARERS, self.corpus.preparers, strict=True):
            preparer.save(self.folder / name)

    def language_model(self, users: LanguageModel | None) -> None:
        path = self.folder / names.LANGUAGE_MODEL
        if not has_binary(self.folder, [path]):
            self._announce("building the language model")
            model = users or self.engine.language_model(self.corpus.target_text)
            write_arpa(model, path, self.workers.threads)
            save_binary(self.folder, [path], model)

    def tables(self, glossary: list[Entry]) -> bool:
        """Returns whether the phrase table has a score for the lexicon."""
        links, mined = self._links_and_mined_pairs(glossary)
        lexicon = prepare_lexicon(glossary, self.corpus.preparers, self.corpus.pairs)
        lexicon += prepare_lexicon(mined, self.corpus.preparers, self.corpus.pairs)
        in_table = bool(lexicon) and self.settings.lexicon_as != "pairs"
        files = [self.folder / names.PHRASE_TABLE, self.folder / names.REORDERING_TABLE]
        files = files if self.settings.distortion_limit else files[:1]
        if has_binary(self.folder, files):
            return in_table
        self._announce("extracting phrases")
        pairs = self.corpus.pairs
        if lexicon and self.settings.lexicon_as != "table":
            pairs, links = with_extra_pairs(pairs, links, lexicon)
        lexical = LexicalFiles(*(self.folder / name for name in names.LEXICAL_TABLES))
        table = self.engine.phrase_table(pairs, links, lexical)
        if in_table:
            table = add_lexicon(table, lexicon)
        self._announce(f"writing {len(table):,} phrase pairs")
        for write, path in zip((write_phrase_table, write_reordering_table), files, strict=False):
            write(table, path, self.workers.threads)
        save_binary(self.folder, files, table)
        return in_table

    def _links_and_mined_pairs(self, glossary: list[Entry]) -> tuple[Links | None, list[Entry]]:
        links_file, mined_file = self.folder / names.LINKS, self.folder / names.MINED_LEXICON
        needs_links = self.corpus.links is None and self.settings.aligner != "giza"
        if (needs_links or self.settings.with_translit) and not links_file.exists():
            alignment = self._align(glossary)
            if self.settings.with_translit:
                pairs = mine_lexicon(alignment, surface=True)
                trusted = (pair for pair in pairs if pair.weight >= _LEAST_MINED_WEIGHT)
                write_lines(mined_file, lexicon_lines(trusted))
            write_lines(links_file, alignment.links.lines())
        # Reading back what was saved makes a resumed run the same as an unbroken one.
        return (
            read_links(links_file) if needs_links else self.corpus.links,
            read_glossary(mined_file) if mined_file.exists() else [],
        )

    def _align(self, glossary: list[Entry]) -> Alignment:
        self._announce("aligning")
        return align(
            joined_lines(self.corpus.written.source),
            joined_lines(self.corpus.written.target),
            method=None if self.settings.aligner == "giza" else self.settings.aligner,
            lexicon=glossary or None,
            threads=self.workers.threads,
            progress=self.workers.progress,
        )

    def _announce(self, step: str) -> None:
        _log.info(step)
        self.workers.progress(step, 0, 1)


def _read_tuning_set(source: TextSource, reference: TextSource, encoding: str) -> TuningSet:
    name, pairs = name_of(source, "the tuning text"), list(read_pairs(source, reference, encoding))
    check_lengths(TokenizedText.from_lines(line for line, _ in pairs), name)
    whole = [pair for pair in pairs if all(map(split_tokens, pair))]
    if not whole:
        raise UserError(f"{name} has no sentence with a reference to tune on")
    return TuningSet(*map(list, zip(*whole, strict=True)))


def _read_users_lm(path: PathLike, corpus: Corpus, threads: int | None) -> LanguageModel:
    """Refuse a model whose words are not cut as ours are, and warn of one that lacks many."""
    model, text, preparer = read_arpa(path, threads), corpus.pairs.target, corpus.preparers[1]
    unknown = model.word_ids(text.types) == UNKNOWN
    marked = np.array([any(preparer.segmentation.binds(word)) for word in text.types])
    if marked.any() and unknown[marked].all():
        raise UserError(
            f"{path} has whole words, but the corpus is cut into {preparer.segment}. "
            "Add --segment none, or give the model's text with --mono instead"
        )
    if (share := unknown[text.ids].mean()) > _MOST_UNKNOWN:
        _log.warning("%s lacks %.0f%% of the corpus's target words", path, 100 * share)
    return model


def _digests(corpus: Corpus, glossary: list[Entry], lm: LanguageModel | None) -> dict[str, str]:
    return {
        "source": corpus.written.source.digest(),
        "target": corpus.written.target.digest(),
        "language model text": corpus.target_text.digest(),
        "links": hash_lines(corpus.links.lines() if corpus.links else []),
        "lexicon": hash_lines(map(repr, glossary)),
        "lm": hash_lines([*lm.words, sha256(lm.nodes.data).hexdigest()] if lm else []),
    }
