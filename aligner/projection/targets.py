"""The translation that annotations are carried to, in whichever form fits the source."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, starmap
from typing import NamedTuple

import numpy as np

from aligner.projection import records
from aligner.projection.column_batches import DOCUMENT_START
from aligner.projection.conll import ColumnFile
from aligner.projection.pairing import (
    AmbiguousGaps,
    Chosen,
    Place,
    count_sentences,
    pair_places,
    places_of_texts,
)
from aligner.projection.record_files import RecordFile, is_json
from aligner.projection.sentences import SentenceBatch, TextSample
from aligner.projection.spool import RereadableLines, SpooledItems
from bitext.errors import UserError
from bitext.text.code_points import encode
from bitext.text.lines import PathLike
from bitext.text.vocabulary import TokenizedText, bounds_of, in_blocks
from bitext.text.word_array import WordArray

# A cell may hold spaces, but no tab.
_BETWEEN_CELLS = "\t"


class _Texts:
    """The text of each place of a file. That of columns is their tokens, with tabs between."""

    def __init__(
        self, blocks: Iterable[tuple[list[str], bytes]], temp_dir: PathLike | None
    ) -> None:
        self.blocks, self.sample = SpooledItems[list[str]]((), temp_dir), TextSample()
        places = bytearray()
        for texts, own in blocks:
            self.blocks.append(texts)
            self.sample.add(list(filter(None, texts)))
            places += own
        self.places = bytes(places)


class Target(NamedTuple):
    """Running texts, or a file of columns, and which of their places face the source's."""

    texts: _Texts
    table: ColumnFile | None
    chosen: Chosen
    chosen_in_source: Chosen

    def batches(self, sizes: Iterable[int]) -> Iterator[list[str]]:
        """Yield the texts that face the source's sentences, so many at a time."""
        texts = compress(chain.from_iterable(self.texts.blocks), self.chosen.tobytes())
        return ([*islice(texts, size)] for size in sizes)


def cut_cells(texts: list[str]) -> SentenceBatch:
    """Take back the tokens of a `Target` in columns."""
    cells = "".join(text + _BETWEEN_CELLS for text in texts if text)
    types, ids = WordArray(encode(cells.replace(_BETWEEN_CELLS, "\n"))).numbered()
    sizes = np.array([text.count(_BETWEEN_CELLS) + bool(text) for text in texts], np.int64)
    spaced = [text.replace(_BETWEEN_CELLS, " ") for text in texts]
    return SentenceBatch.of_tokens(TokenizedText(types, ids, bounds_of(sizes)), spaced)


def open_target(lines: RereadableLines, name: str, source: bytes, source_name: str) -> Target:
    """Read a target in the form in which it has as many sentences as `source` has places for."""
    has_records = is_json(lines)
    read = _record_texts(RecordFile(lines, name)) if has_records else _running_texts(lines)
    texts = _Texts(((block, places_of_texts(block)) for block in read), lines.temp_dir)
    if paired := pair_places(source, places := texts.places):
        return Target(texts, None, paired[1], paired[0])
    found = f"{len(places)} {'records' if has_records else 'lines'}"
    # Columns have tabs, or else a blank line after each sentence.
    runs = (bytes([Place.EMPTY_SENTENCE]) + places).count(bytes([Place.EMPTY_SENTENCE, 0]))
    has_tabs = any("\t" in line for line in islice(lines, 1000))
    if not has_records and (has_tabs or source.count(Place.SENTENCE) <= runs <= len(source)):
        table = ColumnFile(lines, name)
        columns = (
            (batch.column(table.token_column).spaced_lines(_BETWEEN_CELLS), batch.places.tobytes())
            for batch in table.batches()
        )
        texts = _Texts(columns, lines.temp_dir)
        try:
            if paired := pair_places(source, places := texts.places):
                return Target(texts, table, paired[1], paired[0])
        except AmbiguousGaps:
            batch = next(batch for batch in table.batches() if Place.GAP in batch.places)
            end = int(batch.blocks[1:][batch.places == Place.GAP][0])
            cause = (
                f"this blank line may be an empty sentence or spacing, and {source_name} has such "
                "lines in other places. Delete spacing, or write '# text =' for an empty sentence"
            )
            raise UserError.at(name, batch.first_line + end - 1, cause) from None
        found = f"{count_sentences(places)}" if runs > 1 else found
    raise UserError(f"{source_name} has {count_sentences(source)} sentences but {name} has {found}")


def _running_texts(lines: RereadableLines) -> Iterator[list[str]]:
    for text in lines.texts:
        block = text.split("\n")[:-1]
        if DOCUMENT_START in text:
            block = [line for line in block if not line.startswith(DOCUMENT_START)]
        yield block


def _record_texts(file: RecordFile) -> Iterator[list[str]]:
    def text_of(number: int, line: str) -> str:
        try:
            return records.text_of(file.parse(line, number))
        except records.BadRecord as fault:
            raise file.error(number, fault) from None

    return in_blocks(starmap(text_of, file.numbered()))
