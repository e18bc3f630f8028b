"""The one rule for lines and the one rule for tokens."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator

from bitext.errors import UserError

PathLike = str | os.PathLike[str]
TextSource = PathLike | Iterable[str]
"""A path (`-` is standard input), or the lines themselves."""

MAX_LINE_CHARACTERS = 10_000_000

# Undecodable bytes become a character that no text holds, so the error can name their line.
_UNDECODABLE = "\udfff"
codecs.register_error("bitext.mark", lambda error: (_UNDECODABLE, error.end))


def name_of(source: TextSource, role: str = "the input") -> str:
    """What messages call a source: its path, or `role` if it was given as lines."""
    if not isinstance(source, str | os.PathLike):
        return role
    return "standard input" if source == "-" else os.fspath(source)


def split_tokens(line: str) -> list[str]:
    """Split at ASCII spaces and tabs only, as fast_align and Moses do."""
    tokens = line.replace("\t", " ").split(" ")
    return list(filter(None, tokens)) if "" in tokens else tokens


def read_lines(source: TextSource, encoding: str = "utf-8") -> Iterator[str]:
    """Yield lines without their ends or byte order marks. Only LF ends a line.

    A file may be compressed with gzip, bzip2, xz or Zstandard.
    """
    lines = _file_lines(source, encoding) if isinstance(source, str | os.PathLike) else source
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise UserError.at(
                name_of(source), number, f"expected a string, not {type(line).__name__}"
            )
        yield line.rstrip("\r\n").lstrip("\ufeff")


def _file_lines(path: PathLike, encoding: str) -> Iterator[str]:
    name = name_of(path)
    for number, line in enumerate(_decoded_lines(path, encoding), 1):
        if _UNDECODABLE in line or "\0" in line:
            raise UserError.at(
                name,
                number,
                f"these bytes are not {encoding} text. Name the file's encoding with "
                "--encoding, such as windows-1256 or utf-16",
            )
        if len(line) > MAX_LINE_CHARACTERS:
            raise UserError.at(
                name, number, f"over {MAX_LINE_CHARACTERS:,} characters. Put one sentence on a line"
            )
        if number == 1 and "\n" not in line and "\r" in line.rstrip("\r"):
            raise UserError.at(name, 1, "lines end in CR alone. Save it with LF or CRLF line ends")
        yield line


def _decoded_lines(path: PathLike, encoding: str) -> Iterator[str]:
    from xopen import xopen

    try:
        with xopen(sys.stdin.buffer if path == "-" else path, "rb", threads=0) as raw:
            text = io.TextIOWrapper(raw, encoding, errors="bitext.mark", newline="\n")
            while line := text.readline(MAX_LINE_CHARACTERS + 1):
                yield line
    except LookupError:
        raise UserError(f"unknown encoding '{encoding}'. Try utf-8 or windows-1256") from None
    except Exception as error:  # Each decompressor has an exception type of its own.
        cause = getattr(error, "strerror", None) or error
        looks_like_text = (
            isinstance(error, OSError) and " " in str(path) and os.sep not in str(path)
        )
        hint = (
            ". A string names a file; from Python, give text as a list of lines" * looks_like_text
        )
        raise UserError(f"cannot read {name_of(path)}: {cause}{hint}") from error
