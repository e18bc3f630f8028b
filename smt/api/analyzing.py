"""Analysing from Python."""

from pathlib import Path

from aligner.analysis import Analysis, Analyzer
from aligner.analysis import analyze as analyze_text
from aligner.pipeline.languages import OwnModels
from bitext.errors import UserError
from bitext.languages import Language, detect_language, language_named
from bitext.text.lines import PathLike, TextSource, read_lines


def analyze(
    text: TextSource,
    language: str | Language | None = None,
    encoding: str = "utf-8",
    *,
    model: PathLike | None = None,
    segmenter: PathLike | None = None,
    threads: int | None = None,
) -> Analysis:
    """Find the clitics, lemmas, tags, names and compounds of a text.

    Args:
        text: A path, or lines, or lists of tokens.
        language: A tag, a language folder or a `Language`. By default it is detected.
        encoding: The encoding of the file.
        model: A folder from `analyzer-train`, in place of the language's own analyser.
        segmenter: A folder from `segmenter-train`, in place of the one for Arabic that is shipped.
        threads: How many to use, by default all. The result is the same for any number.
    """
    if model is None and segmenter is None:
        return analyze_text(text, language, encoding, threads)
    if language and model:
        raise UserError("a model has its own language: give --language or --model, not both")
    lines = list(read_lines(text, encoding))
    if model is not None:
        language = Analyzer.load(model).language
    chosen = language_named(language) if language else detect_language(lines)
    own = OwnModels.of(segmenter, [] if model is None else [Path(model)])
    return analyze_text(lines, own.given_to(chosen), threads=threads)
