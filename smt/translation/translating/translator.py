"""Translating ordinary text with a model folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, Unpack

import numpy as np

from aligner.analysis import Analyzer
from bitext.errors import UserError
from bitext.languages import detect_language, main_script
from bitext.runtime.forking import map_forked
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Progress, Resources, open_workers
from bitext.text.lines import PathLike, TextSource, is_at_hand
from smt.translation.decoder import DEFAULT_POP_LIMIT, Decoder, Job
from smt.translation.decoder.binary import load_model
from smt.translation.decoder.decoder import check_nbest
from smt.translation.model_folder import find_config, is_ours, load_preparers
from smt.translation.morphology.model import FOLDER, FactoredModel
from smt.translation.moses_ini import XML_MODES, FeatureKind, read_config
from smt.translation.preparation import Preparer
from smt.translation.translating.blocks import Block, rounds_of_blocks
from smt.translation.translating.candidates import Candidate, candidates_of
from smt.translation.translating.demands import Demands
from smt.translation.translating.joined_words import JoinedWords
from smt.translation.translating.names import NameHandler
from smt.translation.translating.reading import Layout, Reader
from smt.translation.translating.relatives import Relatives
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.tags import Correspondence
from smt.translation.translating.unknown_words import UnknownWords
from smt.translation.translating.writing import Decoded, Writer
from smt.transliterators import load_transliterator

if TYPE_CHECKING:
    from fsa_translit.names.files import OwnSpellings
    from smt.api.terms import Glossaries
    from smt.translation.translating.terms import EnforcedTerms

Result = TypeVar("Result")

_USUAL_TOKENS = 200
_SAMPLE_WORDS = 1000


class Translator:
    """A model that is loaded once and used many times.

    Args:
        model: A folder from `moses_train`, or the `moses.ini` of a plain phrase-based model.
        glossary: Terms that must be translated as it says: one or more files, pairs, or a dict.
        names: Your own spellings of names: a table of Latin and Arabic, in either order.
        xml_input: How Moses' markup is read: `exclusive`, `inclusive`, `constraint`, `ignore`, or
            `pass-through`, which takes it for ordinary tags. By default it is the model's, or else
            `exclusive`.
        unknown: For a word that the phrase table lacks: `translit`, `copy` or `drop`.
        pop_limit: The most hypotheses to keep for each number of translated words.
        distortion_limit: The longest jump between phrases. By default it is the model's.
        translit_backend: `fsa`, `neural` or `psmt`.
        translit_model: A folder from `translit_train`.
        binarize: Save text tables in a form that loads at once.
        encoding: That of the `glossary` and `names` files.
        **resources: `threads`, `memory` and the other fields of `Resources`.
    """

    def __init__(
        self,
        model: PathLike,
        *,
        glossary: "Glossaries | None" = None,
        names: "OwnSpellings | None" = None,
        xml_input: str | None = None,
        unknown: str = "translit",
        pop_limit: int = DEFAULT_POP_LIMIT,
        distortion_limit: int | None = None,
        translit_backend: str | None = None,
        translit_model: PathLike | None = None,
        binarize: bool = False,
        encoding: str = "utf-8",
        **resources: Unpack[Resources],
    ) -> None:
        if xml_input not in (None, *XML_MODES):
            raise UserError(f"--xml-input must be one of {', '.join(XML_MODES)}")
        path = find_config(model)
        config = read_config(path)
        if distortion_limit is not None:
            config = replace(config, distortion_limit=distortion_limit)
        self._resources, self._xml_input = resources, xml_input or config.xml_input
        self.source, self.target = load_preparers(path.parent)
        analyses = unknown == "translit" and self.source.is_analysed
        with ThreadPoolExecutor(1) as beside:
            # Checking the tables leaves Python's lock free for all that a first line sets up.
            beside.submit(_warm_up, self.source, analyses)
            loaded = load_model(config, path.parent, binarize, resources.get("threads"))
        self.decoder, words = Decoder(loaded, pop_limit), loaded.table.text.target_words
        is_from_moses = not is_ours(path.parent)
        self._word_keys = None if is_from_moses else self.target.literal_keys(words)
        self._writer = Writer(self.target)
        self._reader = Reader(self.source, loaded, is_from_moses, self._xml_input != "pass-through")
        folder = translit_model and Path(translit_model).resolve()  # A worker may be elsewhere.
        self._may_use_torch = translit_backend == "neural" or translit_model is not None
        """Such a speller is loaded late, perhaps by every process, so it rules out forking."""
        own = Path(names).resolve() if isinstance(names, str | os.PathLike) else names
        own = own if own is None or isinstance(own, Path | Mapping) else list(own)
        open_speller = partial(
            load_transliterator,
            translit_backend,
            folder,
            names=own,
            exonyms=True,
            encoding=encoding,
        )
        relatives = Relatives(loaded, self._word_keys, self.source, self.target)
        speller = NameHandler(relatives, main_script(_sample(words)), open_speller)
        self._unknown = UnknownWords(relatives, speller, unknown)
        has_lemmas = analyses and bool(config.of_kind(FeatureKind.GUESSES))
        self._demands = Demands(
            self.source,
            self.target,
            self._xml_input,
            None if glossary is None else self._read_terms(glossary, encoding),
            speller,
            analyses,
            has_own_names=names is not None and speller.speller is not None,
            joined_words=JoinedWords(loaded, self.source) if unknown == "translit" else None,
            lemmas=FactoredModel.load(path.parent / FOLDER) if has_lemmas else None,
        )

    def translate(
        self, text: TextSource, encoding: str = "utf-8", progress: Progress | None = None
    ) -> list[str]:
        """One translation for each line.

        Args:
            text: A path, or any iterable of lines or of token lists.
            encoding: That of a file.
            progress: Called with a step's name, the work done and the total.
        """
        whole = text if isinstance(text, str | os.PathLike) else list(text)
        return list(self.stream(whole, encoding, progress))

    def stream(
        self, text: TextSource, encoding: str = "utf-8", progress: Progress | None = None
    ) -> Iterator[str]:
        """Like `translate`, but it holds few lines, and answers those that have arrived."""
        return self._spread(Translator._best, text, encoding, progress)

    def nbest(
        self, text: TextSource, size: int, encoding: str = "utf-8", progress: Progress | None = None
    ) -> Iterator[Candidate]:
        """Like `stream`, with up to `size` distinct translations of each line, best first."""
        check_nbest(size)
        return self._spread(partial(Translator._candidates, size=size), text, encoding, progress)

    def job(self, lines: Sequence[str], name: str = "the input", first_line: int = 0) -> Job:
        """Prepare lines for `decoder`, each as one sentence. Messages count from `first_line`."""
        return self._job(self._read(Block(list(lines), name, first_line), whole_lines=True)[1])

    def _read_terms(self, glossary: "Glossaries", encoding: str) -> "EnforcedTerms":
        from aligner.lexicon.glossary import terms_of
        from smt.api.terms import glossary_rows
        from smt.translation.translating.terms import EnforcedTerms

        language = self.source.rules
        if not (self.source.language_tag or language.is_arabic):  # The model does not say.
            language = detect_language(self.decoder.model.table.text.source_words[:_SAMPLE_WORDS])
        terms = [
            term
            for term in terms_of(glossary_rows(glossary, encoding), language.script)
            if term.allowed
        ]
        return EnforcedTerms(terms, language, self.source, self.target)

    def _spread(
        self,
        work: Callable[["Translator", Block], list[Result]],
        text: TextSource,
        encoding: str,
        progress: Progress | None,
    ) -> Iterator[Result]:
        """Each block goes all the way from text to text on one thread or worker."""
        with open_workers(**self._resources) as opened:
            workers = opened.within_memory(*self._memory_needed())
            workers = replace(workers, progress=progress or workers.progress)
            function = partial(work, self._for_workers() if workers.cluster else self)
            may_fork = is_at_hand(text) and not workers.cluster and not self._may_use_torch
            spread = partial(map_forked, workers) if may_fork else workers.spread
            for blocks in rounds_of_blocks(text, encoding, workers):
                yield from chain.from_iterable(spread("translating", function, blocks))

    def _for_workers(self) -> "Translator":
        """Return a copy without what cannot be sent: a progress callback or a loaded speller."""
        sent = copy(self)
        sent._resources, sent._demands = {}, self._demands.unloaded()
        sent._unknown = replace(self._unknown, names=sent._demands.names)
        return sent

    def _memory_needed(self) -> tuple[int, int]:
        """Return the bytes that are shared and those of each thread, not counting mapped tables."""
        model = self.decoder.model
        words = len(model.table.text.source_words) + len(model.table.text.target_words)
        return resting_memory(words), self.decoder.thread_memory(_USUAL_TOKENS)

    def _read(
        self, block: Block, whole_lines: bool = False
    ) -> tuple[list[Layout], list[SourceSentence]]:
        layouts, sentences = self._reader.read(block, whole_lines)
        self._demands.place(sentences, block.name)
        return layouts, sentences

    def _job(self, sentences: Sequence[SourceSentence]) -> Job:
        tokens = [sentence.tokens for sentence in sentences]
        constraints = {n: s.constraints for n, s in enumerate(sentences) if s.constraints}
        return Job.of(self.decoder.model, tokens, self._unknown, constraints, self._word_keys)

    def _decode(
        self, sentences: Sequence[SourceSentence], size: int, with_links: bool
    ) -> list[list[Decoded]]:
        """Tags restrict the search only where its best translation leaves them no good place."""
        found = self._search(sentences, size, with_links)
        again = [
            index
            for index, (best, *_) in enumerate(found)
            if best.sentence.tags
            and not Correspondence(best.steps, best.links).fits(best.sentence.tags)
        ]
        zoned = [sentences[index].with_tags_as_zones() for index in again]
        for index, translations in zip(again, self._search(zoned, size, with_links), strict=True):
            found[index] = translations
        return found

    def _search(
        self, sentences: Sequence[SourceSentence], size: int, with_links: bool
    ) -> list[list[Decoded]]:
        results: list[list[Decoded]] = [[] for _ in sentences]
        if not sentences:
            return results
        job, model = self._job(sentences), self.decoder.model
        for found in self.decoder.decode(job, model.config.weights, size):
            for number, index in enumerate(np.repeat(found.lines, np.diff(found.bounds)).tolist()):
                sentence = sentences[index]
                steps = found.steps_of(number, job)
                tokens = found.words_of(number, job)
                needs_links = with_links or self._writer.needs_links(sentence, tokens, steps)
                decoded = Decoded(
                    sentence,
                    tokens,
                    found.features[number],
                    steps,
                    found.links_of(number, model.table) if needs_links else (),
                )
                results[index].append(decoded)
        return results

    def _best(self, block: Block) -> list[str]:
        layouts, sentences = self._read(block)
        texts = self._writer.write([best for (best,) in self._decode(sentences, 1, False)])
        return [
            "".join(part if isinstance(part, str) else texts[part] for part in layout)
            for layout in layouts
        ]

    def _candidates(self, block: Block, size: int) -> list[Candidate]:
        layouts, sentences = self._read(block)
        found, config = self._decode(sentences, size, True), self.decoder.model.config
        texts = self._writer.write(list(chain(*found)))
        return list(candidates_of(layouts, found, texts, config, size, block.first_line))


def _warm_up(source: Preparer, analyses: bool) -> None:
    """Load what the first line will need."""
    sample = "A 1/2."
    source.prepare_lines([sample])
    if analyses:
        Analyzer.of(source.rules).analyze([sample])


def _sample(words: list[str]) -> str:
    return " ".join(words[:: len(words) // _SAMPLE_WORDS + 1])
