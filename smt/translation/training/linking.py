"""Aligning the prepared corpus, and mining pairs from it or from further text on the way."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from aligner import Alignment, Entry, read_glossary
from aligner.mining.counting import TermCounts
from aligner.mining.lexicon import MinedPair, lexicon_lines
from bitext.links import Links, read_link_blocks
from bitext.runtime.spooling.lines import LinkSpooler, SpooledLinks
from bitext.runtime.spooling.sharding import resting_memory
from bitext.runtime.workers import Workers, stage
from bitext.storage.output import write_lines
from smt.api.aligning import WordAligner
from smt.translation.model_folder import LINKS, MINED_LEXICON
from smt.translation.training.corpus import TrainingCorpus
from smt.translation.training.mining import definite_forms, oriented, terms_in, trusted_pairs
from smt.translation.training.settings import TrainingSettings

_log = logging.getLogger(__name__)


def links_and_mined_pairs(
    corpus: TrainingCorpus,
    glossary: list[Entry],
    settings: TrainingSettings,
    folder: Path,
    workers: Workers,
    further: Sequence[tuple[str, str]] = (),
) -> tuple[SpooledLinks | None, list[Entry]]:
    """Return the corpus's links, and the pairs mined from it or from the `further` sentence pairs.

    Both are saved in `folder`, and are read from there if an earlier run got so far.
    """
    links_file, mined_file = folder / LINKS, folder / MINED_LEXICON
    needs_links, links = corpus.links is None and settings.aligner != "giza", corpus.links
    mines = settings.with_translit or bool(further)
    if (needs_links or mines) and not links_file.exists():
        _log.info("aligning")
        spooler = LinkSpooler(workers.scratch.spill_folder)
        if workers.memory is not None:  # The aligner does not know that we hold a vocabulary.
            words = len(corpus.source.types) + len(corpus.target_text.types)
            held = resting_memory(words) - resting_memory(0)
            workers = replace(workers, memory=workers.budget - held)
        with stage(workers, "aligning") as own:
            mined = _Linker(corpus, glossary, settings, own).link_and_mine(spooler, further)
        if mines:
            write_lines(mined_file, lexicon_lines(mined))
        found = spooler.finish()
        found.write(links_file, workers)
        links = found if needs_links else links
    elif needs_links:
        blocks = (block.possible for block in read_link_blocks(links_file))
        links = SpooledLinks.of(blocks, workers.scratch.spill_folder)
    return links, read_glossary(mined_file) if mines else []


@dataclass(frozen=True)
class _Linker:
    corpus: TrainingCorpus
    glossary: list[Entry]
    settings: TrainingSettings
    workers: Workers

    def link_and_mine(
        self, links: LinkSpooler, further: Sequence[tuple[str, str]]
    ) -> list[MinedPair]:
        """The corpus's model aligns the further text, which so changes none of the `links`."""
        spill_folder = self.workers.scratch.spill_folder
        model = spill_folder.folder / "aligner"
        mined = trusted_pairs(self._link_corpus(links, model if further else None), spill_folder)
        if further:
            _log.info("mining %d further pair(s)", len(further))
            source, target = (preparer.rules for preparer in self.corpus.preparers)
            sources, targets = oriented(further, (source, target))
            counts = further_aligner(model).align_parts(
                sources, targets, then=terms_in, workers=self.workers
            )
            found = trusted_pairs(counts, spill_folder)
            mined += found + definite_forms(found, (source, target))
        return mined

    def _link_corpus(self, links: LinkSpooler, save: Path | None) -> Iterator[TermCounts]:
        """Add to `links`, and yield each part's terms if the corpus is mined."""
        method = None if self.settings.aligner == "giza" else self.settings.aligner
        aligner = WordAligner(method=method, lexicon=self.glossary or None)
        for part, counts in aligner.align_parts(
            *self.corpus.written,
            then=partial(_links_and_terms, self.settings.with_translit),
            workers=self.workers,
            checked=True,
            save=save,
            overwrite=True,
        ):
            links.add(part)
            if counts is not None:
                yield counts


def further_aligner(model: Path, with_translit: bool = True) -> WordAligner:
    """Open the aligner that was saved after learning from the corpus."""
    return WordAligner(model=model, with_translit=with_translit)


def _links_and_terms(mines: bool, part: Alignment) -> tuple[Links, TermCounts | None]:
    return part.links, terms_in(part) if mines else None
