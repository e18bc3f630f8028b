"""From the user's text to the prepared text that a system learns from, shard by shard."""

from dataclasses import dataclass, replace
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.errors import UserError
from bitext.formats.row_printing import Bytes, PackedWords, open_for_pieces, print_lines
from bitext.languages import ARABIC, ENGLISH, Language
from bitext.links import Links, link_keys
from bitext.runtime.spooling.lines import LinkSpooler, SpooledLinks, SpooledText, TextSpooler
from bitext.runtime.workers import Workers
from bitext.storage.digests import hash_lines
from bitext.text.vocabulary import TokenizedText, expand_ranges, lengths_of
from smt.translation.preparation import Preparer
from smt.translation.preparation.marking import START, payload_of, unmark
from smt.translation.preparation.recipe import PreparedText, Recipe
from smt.translation.preparation.rules import CONJUNCTION, TEXT_RULES
from smt.translation.preparation.texts import select_lines
from smt.translation.training.raw import RawCorpus
from smt.translation.training.selection import Selection
from smt.translation.training.settings import TrainingSettings


@dataclass(frozen=True)
class TrainingCorpus:
    preparers: tuple[Preparer, Preparer]
    source: SpooledText
    target: SpooledText
    """The training pairs in the model's tokens."""
    written: tuple[Path, Path]
    """Files of the same tokens with no marks or escapes, for the aligner."""
    links: SpooledLinks | None
    """The user's links, between those tokens."""
    target_text: SpooledText
    """For the language model: the target side of all pairs not held out, and the extra text."""
    held_out: list[list[str]]
    """The sources and the targets, as ordinary text."""
    digests: dict[str, str]


def prepare_corpus(
    raw: RawCorpus, settings: TrainingSettings, hold_out: bool, workers: Workers
) -> TrainingCorpus:
    selection, texts = Selection.of(raw, settings, hold_out), (raw.source, raw.target)
    workers.progress("preparing text", 0, 0)
    preparers, recipes = zip(
        *(
            preparer.learn(text.types, text.blocks(), settings.bpe_merges, workers)
            for preparer, text in zip(_new_preparers(raw, settings), texts, strict=True)
        ),
        strict=True,
    )
    spill_folder = workers.scratch.spill_folder
    source, target, target_text = (
        TextSpooler(spill_folder, recipes[n].pieces.types) for n in (0, 1, 1)
    )
    links, written = LinkSpooler(spill_folder), (spill_folder.new_path(), spill_folder.new_path())
    spelled = [PackedWords.of(map(_for_aligner, recipe.written_types)) for recipe in recipes]
    prepare = _ShardPreparer(raw, selection, preparers, recipes, spelled)
    with open_for_pieces(written[0]) as write_source, open_for_pieces(written[1]) as write_target:
        for shard in workers.map("preparing text", prepare, raw.target.lines.shards()):
            for spooler, text in zip((source, target, target_text), shard.texts, strict=True):
                spooler.add(text.ids, text.bounds)
            write_source(shard.written[0])
            write_target(shard.written[1])
            links.add(shard.links)
    if not len(kept := source.finish()):
        raise UserError("no sentence pair is left to train on")
    return TrainingCorpus(
        preparers,
        kept,
        target.finish(),
        written,
        None if raw.links is None else links.finish(),
        target_text.finish(),
        held_out=[[unmark(text.line(n)) for n in selection.held_lines] for text in texts],
        digests={
            "source": raw.source.digest(),
            "target": raw.target.digest(),
            "links": "" if raw.links is None else raw.links.lines.digest(),
            "held out": hash_lines(map(str, selection.held_lines)),
        },
    )


def _new_preparers(raw: RawCorpus, settings: TrainingSettings) -> tuple[Preparer, Preparer]:
    source, target = raw.languages
    if settings.segment == "clitics" and not (source.is_arabic or target.is_arabic):
        raise UserError("--segment clitics needs Arabic on one side. Try bpe or none")

    def preparer(language: Language, is_named: bool, fold_case: bool, role: str) -> Preparer:
        chosen, code = (
            settings.segment or "clitics",
            ARABIC.code if language.is_arabic else language.code,
        )
        return Preparer(
            code if is_named or code in TEXT_RULES["moses_languages"] else ENGLISH.code,
            settings.tokenized,
            "none" if chosen == "clitics" and not language.is_arabic else chosen,
            fold_case,
            classes=not settings.tokenized,
            language_tag=f"{language.code}-{language.script}"
            if language.folder is None
            else language.tag,
            cuts_characters=language.cuts_characters,
            role=role,
        )

    return (
        preparer(source, bool(settings.source_lang), fold_case=target.is_arabic, role="source"),
        replace(
            preparer(target, bool(settings.target_lang), fold_case=False, role="target"),
            spaces_numbers=target.is_arabic and _spaces_numbers(raw),
        ),
    )


def _spaces_numbers(raw: RawCorpus) -> bool:
    """Whether the user's translations have و 250 more often than و250. Houses differ in this."""
    types, conjunction = raw.target.types, CONJUNCTION.rstrip("+")
    if conjunction not in types:
        return False
    is_literal, is_joined = (
        np.fromiter(map(methodcaller("startswith", before + START), types), bool, len(types))
        for before in ("", conjunction)
    )
    alone, lead = types.index(conjunction), 0
    for lines in raw.source.lines.shards():
        ids = raw.target.read(lines).ids
        lead += is_literal[ids[1:][ids[:-1] == alone]].sum() - is_joined[ids].sum()
    return bool(lead > 0)


def _for_aligner(word: str) -> str:
    """Spell a literal as itself, in one token and without the NUL that no file may hold."""
    return word if word.isalnum() else payload_of(word).replace(" ", "_").replace("\0", "?")


class _Shard(NamedTuple):
    texts: list[TokenizedText]
    """Its part of `TrainingCorpus.source`, `target` and `target_text`."""
    written: list[Bytes]
    links: Links


@dataclass(frozen=True)
class _ShardPreparer:
    raw: RawCorpus
    selection: Selection
    preparers: tuple[Preparer, ...]
    recipes: tuple[Recipe, ...]
    spelled: list[PackedWords]

    def __call__(self, lines: range) -> _Shard:
        paired = range(*(min(line, len(self.raw.source)) for line in (lines.start, lines.stop)))
        raw = self.raw.source.read(paired), self.raw.target.read(lines)
        sides = [
            preparer.trimmed(recipe.apply(text, preparer.mends_case))
            for preparer, recipe, text in zip(self.preparers, self.recipes, raw, strict=True)
        ]
        withheld = self.selection.is_withheld(raw[0])
        is_kept = self.selection.is_usable(raw[0], self.raw.target.read(paired)) & ~withheld
        for side in sides:
            is_kept &= lengths_of(side.text.bounds)[: len(paired)] > 0
        kept, links = np.flatnonzero(is_kept), Links.from_lists([])
        if self.raw.links is not None:
            links = _carry_links(self.raw.links.read(paired), raw, sides, kept)
        written = (select_lines(side.written, kept) for side in sides)
        fluent = np.flatnonzero(~np.pad(withheld, (0, len(lines) - len(paired))))
        return _Shard(
            [
                *(select_lines(side.text, kept) for side in sides),
                select_lines(sides[1].text, fluent),
            ],
            [
                print_lines(w, t.ids, t.bounds, None)
                for w, t in zip(self.spelled, written, strict=True)
            ],
            links,
        )


def _carry_links(
    links: Links,
    raw: tuple[TokenizedText, TokenizedText],
    sides: list[PreparedText],
    kept: NDArray[np.intp],
) -> Links:
    """Link every piece of a word to every piece of its partner, in the kept lines."""
    lines, runs = links.line_numbers(), []
    for text, side, positions in zip(raw, sides, (links.source, links.target), strict=True):
        words = text.bounds[lines] + positions
        first, end = side.origins.searchsorted([words, words + 1])
        runs.append((first - side.text.bounds[lines], end - first))
    (first_sources, sources), (first_targets, targets) = runs
    sizes = sources * targets * np.isin(lines, kept)
    blocks = np.arange(len(sizes)).repeat(sizes)
    rows, columns = np.divmod(expand_ranges(np.zeros_like(sizes), sizes), targets[blocks])
    cells = first_sources[blocks] + rows, first_targets[blocks] + columns
    return Links.from_keys(np.sort(link_keys(kept.searchsorted(lines)[blocks], *cells)), len(kept))
