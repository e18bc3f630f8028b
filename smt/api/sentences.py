"""From two documents, or two folders of them, to pairs of sentences."""

import logging
import os
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from aligner.sentences.beads import SentenceAlignment
from aligner.sentences.documents import DocumentPair, align_documents
from aligner.sentences.vectors import SentenceEncoder
from bitext.documents import as_sentences, read_paragraphs, split_sentences
from bitext.documents.reading import may_be_document
from bitext.errors import UserError
from bitext.formats.folders import is_folder, matched_files, report_left_out
from bitext.formats.headings import listed
from bitext.languages import Language, detect_language, language_named
from bitext.runtime.workers import Progress, Workers, no_progress, thread_count
from bitext.text.lines import TextSource, check_one_stdin, name_of

_log = logging.getLogger(__name__)
_ROLES = "the source", "the target"
_LEAST_PAIRED_SHARE = 0.5


def align_sentences(
    source: TextSource,
    target: TextSource,
    *,
    sentences: bool = False,
    language_codes: Sequence[str] | None = None,
    embeddings: bool = False,
    encoder: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress = no_progress,
) -> SentenceAlignment:
    """Split a document and its translation into sentences, and find which translate each other.

    Args:
        source: A file of plain text, Word, HTML or subtitles, a folder of such files, or the lines
            of a plain text.
        target: The translation, likewise. The files of two folders are matched by name.
        sentences: Each line is one sentence already, as is each paragraph of other formats.
        language_codes: The two languages, such as `("en", "ar")`. By default they are detected.
        embeddings: Also compare meanings with a multilingual encoder, which is far slower.
        encoder: The encoder's name or folder; the default is LaBSE. It implies `embeddings`.
        encoding: That of the files that do not declare their own.
        threads: How many to use, by default all. The result is the same for any number.
        progress: Called with the name of a step, the units done and the units in all.

    Returns:
        A sequence of `Bead`, which `pairs()` gives as parallel text and `write()` saves.
    """
    check_one_stdin(source, target)
    workers = Workers(thread_count(threads), progress)
    if language_codes is not None and (isinstance(language_codes, str) or len(language_codes) != 2):
        raise UserError("language_codes takes two codes, such as ('en', 'ar')")
    named = list(map(language_named, language_codes or ()))
    names, *files = _matched(source, target)
    sides, languages = [], []
    for side, (given, own) in enumerate(zip((source, target), files, strict=True)):
        documents = [read_paragraphs(file, encoding, keep_lines=sentences) for file in own]
        texts = [paragraph.text for document in documents for paragraph in document]
        name = name_of(given, _ROLES[side])
        if not any(texts):
            raise UserError(f"{name} has no text")
        languages.append(_language(texts, named[side] if named else None, name))
        sides.append(
            [as_sentences(d) if sentences else split_sentences(d, languages[-1]) for d in documents]
        )
    alignment = align_documents(
        list(map(DocumentPair, names, *sides)),
        (languages[0], languages[1]),
        _load_encoder(encoder, workers) if embeddings or encoder else None,
        workers,
    )
    _warn_of_unrelated(alignment)
    return alignment


def _matched(
    source: TextSource, target: TextSource
) -> tuple[list[str], Sequence[TextSource], Sequence[TextSource]]:
    """The name of each pair of documents, the sources, and the targets."""
    if is_folder(source) != is_folder(target):
        raise UserError("give two documents or two folders, not one of each")
    if not (is_folder(source) and isinstance(source, str | os.PathLike)):
        return [""], [source], [target]
    assert isinstance(target, str | os.PathLike)
    matches = matched_files(source, target)
    unread = [file for match in matches for file in match if not may_be_document(file)]
    report_left_out(unread, "of a kind that is not read as a document")
    if not (matches := [match for match in matches if all(map(may_be_document, match))]):
        raise UserError(f"{name_of(source)} and {name_of(target)} have no documents in common")
    sources, targets = zip(*matches, strict=True)
    names = [name_of(path.relative_to(Path(source)).as_posix()) for path in sources]
    return names, sources, targets


def _language(texts: Sequence[str], named: Language | None, name: str) -> Language:
    """A wrong code would end up in a translation memory, so one in another script is refused."""
    found = detect_language(texts)
    if named is None or named.code == found.code:
        return found
    if {named.script, found.script} != {"Hani", "Jpan"} and named.script != found.script:
        raise UserError(
            f"{name} is in {found.script} script, but --language-codes says that it is "
            f"{named.tag}. Name the source's language first, with any unusual script, as in sr-Latn"
        )
    return named


def _load_encoder(name: str | None, workers: Workers) -> SentenceEncoder:
    from aligner.embeddings.files import DEFAULT_ENCODER
    from aligner.embeddings.sentences import SentenceEncoder as Encoder

    return Encoder(name or DEFAULT_ENCODER, workers)


def _warn_of_unrelated(alignment: SentenceAlignment) -> None:
    """Name the documents in which even the shorter side has found few sure partners."""
    poor = []
    for document, group in groupby(alignment, attrgetter("document")):
        beads = list(group)
        lengths = np.array([[len(b.source) for b in beads], [len(b.target) for b in beads]])
        paired = lengths @ np.where(lengths.all(axis=0), [bead.score for bead in beads], 0)
        if (paired / np.maximum(lengths.sum(axis=1), 1)).max() < _LEAST_PAIRED_SHARE:
            poor.append(document)
    if poor:
        where = f" of {listed(poor)}" if poor[0] else ""
        _log.warning(
            f"little of the text{where} could be paired with confidence. "
            "Check that the documents translate each other, in the same order"
        )
