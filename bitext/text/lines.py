"""The one rule for lines and the one rule for tokens."""

import codecs
import io
import logging
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from numbers import Real
from pathlib import PurePath
from typing import Any, BinaryIO, TypeVar

from bitext.errors import UserError

PathLike = str | os.PathLike[str]
Line = str | Sequence[str]
"""A line of text, or its tokens."""
TextSource = PathLike | Iterable[Line]
"""A path (`-` is standard input), or the lines themselves."""

MAX_LINE_CHARACTERS = 10_000_000
ARCHIVE_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""The first bytes of ZIP archives, which most office files are, and of older office files."""

_BLOCK_BYTES = 1 << 20
_BLOCK_LINES = 4_096
MOST_LINES_IN_A_BLOCK = 1 << 15  # Every line costs memory, and a megabyte may hold a million.
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_COMPRESSED_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zX", b"\x28\xb5\x2f\xfd")
_UNREAD_BYTES = re.compile("[\udc80-\udcff]+")
_NAME_ENCODING = (
    "Name the encoding with --encoding, such as windows-1256 or utf-16; "
    "--encoding FILE=NAME covers that file alone"
)
_UTF16_MARK_STARTS = (b"\xff", b"\xfe")
_LONE_CR = re.compile("\r[^\r\n]")
_CHARACTERS_TO_SEE_LINE_ENDS = 1 << 16
_LONE_CRS_FOR_EACH_LF = 3
_BLANKS_IN_TOKEN = str.maketrans(dict.fromkeys(" \t\r\n", "\u00a0"))

_Item = TypeVar("_Item")

# Undecodable bytes become a character that no text holds, so the error can name their line.
_UNDECODABLE = "\udfff"
codecs.register_error("bitext.mark", lambda error: (_UNDECODABLE, error.end))

_log = logging.getLogger(__name__)


def name_of(source: TextSource, role: str = "the input") -> str:
    """What messages call a source: its path, or `role` if it was given as lines."""
    if not isinstance(source, str | os.PathLike):
        return role
    return "standard input" if source == "-" else from_system(os.fspath(source))


def as_list(value: Any, option: str) -> list[Any]:
    """The values of an option that takes one value or several.

    Args:
        value: None for no value, one string or path, or any iterable, which is read once.
        option: What a message calls the option.

    Raises:
        UserError: If an item is None or NaN.
    """
    if value is None:
        return []
    is_one = isinstance(value, str | bytes | os.PathLike) or not isinstance(value, Iterable)
    items = [value] if is_one else list(value)
    for number, item in enumerate(items, 1):
        if item is None or (isinstance(item, Real) and item != item):
            raise UserError(f"item {number} of {option} is {item}")
    return items


def from_system(text: str) -> str:
    """An argument or a file's name, with bytes that the locale could not read taken as UTF-8."""
    return _UNREAD_BYTES.sub(
        lambda run: run[0].encode("utf-8", "surrogateescape").decode("utf-8", "replace"), text
    )


def suffix_of(source: TextSource | None) -> str:
    """The suffix that says what a file holds: `.tmx` for `Memory.TMX.gz`. Lines have none."""
    if not isinstance(source, str | os.PathLike):
        return ""
    path = PurePath(os.fspath(source).lower())
    return PurePath(path.stem).suffix if path.suffix in _COMPRESSED else path.suffix


def is_at_hand(source: TextSource) -> bool:
    """Whether it can be read twice and without waiting, as a pipe or a generator cannot."""
    if isinstance(source, str | os.PathLike):
        return source != "-" and (os.path.isfile(source) or os.path.isdir(source))  # noqa: PTH112, PTH113
    return isinstance(source, Collection)


def check_one_stdin(*sources: object) -> None:
    """Refuse a call that names standard input for more than one of its files."""
    if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
        files = "two files" if len(sources) == 2 else "files"
        raise UserError(f"only one of the {files} can be standard input")


def split_tokens(line: str) -> list[str]:
    """Split at ASCII spaces and tabs only, as fast_align and Moses do."""
    tokens = line.replace("\t", " ").split(" ")
    return list(filter(None, tokens)) if "" in tokens else tokens


def one_line(text: str) -> str:
    """Line breaks as spaces, character for character, so that offsets hold."""
    return text.replace("\r\n", "  ").replace("\n", " ") if "\n" in text else text


def without_blank_end(lines: list[str], count: int, name: str) -> list[str]:
    """The first `count` lines if all the others are blank, and else all of them."""
    if len(lines) <= count or "".join(lines[count:]).strip():
        return lines
    _log.info(f"{name} has only blank lines after line {count}, which are left out")
    return lines[:count]


def read_lines(source: TextSource, encoding: str = "utf-8") -> Iterator[str]:
    """Yield lines without their ends or byte order marks.

    Args:
        source: A file, which may be compressed with gzip, bzip2, xz or Zstandard, or any iterable
            of lines or of lists of tokens. A line break inside a given line becomes a space, and
            a space inside a given token becomes a no-break space, so that positions hold.
        encoding: The file's encoding.
    """
    return chain.from_iterable(read_line_blocks(source, encoding))


def read_line_blocks(source: TextSource, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of `read_lines`, in lists of those that have arrived: about a megabyte at most.

    No list is empty, and none waits for more once a line is whole. So a generator, which cannot
    say what it has ready, gives one line at a time.
    """
    if not isinstance(source, str | os.PathLike):
        return _given_blocks(source)
    from bitext.formats.registry import format_of  # That module imports this one.

    name, named = name_of(source), format_of(source)
    if named and (named.units or named.sheets):
        raise UserError(
            f"{name} holds both sides, so give it alone. Where lines of one language are needed, "
            "write them with 'smt-suite pairs FILE --split SOURCE_FILE TARGET_FILE'"
        )
    return split_lines(decode(read_bytes(source), encoding, name), name)


def read_bytes(path: PathLike) -> Iterator[bytes]:
    """A file's content, decompressed, in pieces as it arrives."""
    try:
        with _opened(path) as file:
            read = file.read if is_at_hand(path) else file.read1  # type: ignore[attr-defined]
            while piece := read(_BLOCK_BYTES):
                yield piece
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has an exception type of its own.
        cause = getattr(error, "strerror", None) or error
        looks_like_text = (
            isinstance(error, OSError) and " " in str(path) and os.sep not in str(path)
        )
        hint = (
            ". A string names a file; from Python, give text as a list of lines" * looks_like_text
        )
        raise UserError(f"cannot read {name_of(path)}: {cause}{hint}") from error


def _opened(path: PathLike) -> BinaryIO:
    """Importing xopen takes longer than reading a small file does, so plain text goes without."""
    if is_at_hand(path) and PurePath(path).suffix.lower() not in _COMPRESSED:
        with open(path, "rb") as file:  # noqa: PTH123
            is_plain = not file.read(4).startswith(_COMPRESSED_STARTS)
        if is_plain:
            return open(path, "rb")  # noqa: PTH123
    from xopen import xopen

    return xopen(_standard_input() if path == "-" else path, "rb", threads=0)


def _standard_input() -> BinaryIO:
    """Python aborts at its exit if another thread is still reading from `sys.stdin` itself."""
    return open(0, "rb", closefd=False) if sys.stdin is sys.__stdin__ else sys.stdin.buffer


def decode(
    pieces: Iterable[bytes], encoding: str, name: str, remedy: str = _NAME_ENCODING
) -> Iterator[str]:
    """Yield text up to the first bytes that are not text, and then name their line.

    `encoding` is a name for all files, or `FILE=NAME` for one, or several of these on lines.
    """
    encoding, is_own = _encoding_for(name, encoding)
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise UserError(f"unknown encoding '{encoding}'. Try utf-8 or windows-1256") from None
    pieces = chain(pieces, [b""])
    start = next(pieces)
    if start.startswith((*ARCHIVE_STARTS, b"%PDF-")):
        raise UserError(f"{name} is a workbook, document or ZIP archive. Save it as CSV or text")
    if not is_own:
        encoding = _shared_encoding(start, encoding, name)
    decoder, line = codecs.getincrementaldecoder(encoding)("bitext.mark"), 1
    for piece in chain([start], pieces):
        try:
            text = decoder.decode(piece, final=not piece)
        except UnicodeError as error:  # UTF-16 with no byte order mark.
            cause = f"not {encoding} text ({error}). Try --encoding utf-16-le or utf-8"
            raise UserError.at(name, line, cause) from None
        faults = [at for at in (text.find(_UNDECODABLE), text.find("\0")) if at >= 0]
        good = text[: min(faults, default=None)]
        yield good
        line += good.count("\n")
        if faults:
            # UTF-16 without a byte order mark has NUL bytes all through it, from the first line on.
            is_wide = line == 1 and "\0" in text[len(good) + 2 : len(good) + 40].lstrip("\0")
            if text[len(good)] == "\0" and not is_wide:
                cause = "a NUL byte, which no text holds. The file may be damaged; remove the byte"
            else:
                cause = f"these bytes are not {encoding} text. {remedy}"
            raise UserError.at(name, line, cause)


def split_lines(texts: Iterable[str], name: str) -> Iterator[list[str]]:
    """The whole lines that each piece of text completes."""
    rest, done = "", 0
    for piece in _with_line_feeds(texts):
        text = rest + piece
        lines = text.split("\n") if "\n" in piece else [text]
        if len(text) > MAX_LINE_CHARACTERS:
            for number, line in enumerate(lines, done + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    cause = f"over {MAX_LINE_CHARACTERS:,} characters. Put one sentence on a line"
                    raise UserError.at(name, number, cause)
        rest = lines.pop()
        if "\r" in text or "\ufeff" in text:
            lines = list(map(_trim, lines))
        for first in range(0, len(lines), MOST_LINES_IN_A_BLOCK):
            yield lines[first : first + MOST_LINES_IN_A_BLOCK]
        done += len(lines)
    if rest.lstrip("\ufeff"):
        yield [_trim(rest)]


def _with_line_feeds(texts: Iterable[str]) -> Iterator[str]:
    """Turn CR into LF if the text's lines end in CR alone. In other text, a stray CR stays."""
    texts, start = iter(texts), ""
    for text in texts:
        start += text
        if "\n" in text or len(start) >= _CHARACTERS_TO_SEE_LINE_ENDS:
            break
    if len(_LONE_CR.findall(start)) <= _LONE_CRS_FOR_EACH_LF * start.count("\n"):
        yield from chain([start], texts)
        return
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from map(newlines.decode, chain([start], texts))
    yield newlines.decode("", final=True)


def _encoding_for(name: str, encodings: str) -> tuple[str, bool]:
    """The file's encoding, and whether it was named for this file alone."""
    shared = "utf-8"
    for file, _, encoding in (line.rpartition("=") for line in encodings.split("\n")):
        if not file:
            shared = encoding
        elif PurePath(name_of(file)) == PurePath(name):
            return encoding, True
    return shared, False


def _shared_encoding(start: bytes, encoding: str, name: str) -> str:
    """An encoding that was named for all files must not garble our own output, which is UTF-8."""
    codec = codecs.lookup(encoding).name
    if codec == "utf-16" and not start.startswith(_UTF16_MARK_STARTS):
        return "utf-8"
    # Any bytes pass for windows-1256, so decoding would not show the fault.
    if not start.isascii() and not codec.startswith("utf"):
        as_utf8, _ = codecs.utf_8_decode(start, "bitext.mark", False)
        if _UNDECODABLE not in as_utf8 and not as_utf8.isascii():
            file = "-" if name == name_of("-") else name
            raise UserError(f"{name} looks like UTF-8, not {encoding}. Add --encoding {file}=utf-8")
    return encoding


def _trim(line: str) -> str:
    return line.rstrip("\r\n").lstrip("\ufeff")


def blocks_of(items: Iterable[_Item], name: str) -> Iterator[list[_Item]]:
    """Lists of the items that were given from Python. A generator gives one at a time."""
    # A data frame or a mapping would yield its headings, and bytes would yield numbers.
    is_table = isinstance(items, Mapping) or hasattr(items, "columns")
    if is_table or isinstance(items, bytes) or not isinstance(items, Iterable):
        cause = f"{name} must be a path or an iterable of lines, not {type(items).__name__}"
        raise UserError(cause + ". Give its columns one by one" * is_table)
    size = _BLOCK_LINES if isinstance(items, Collection) else 1
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def as_lines(items: list[Any], name: str, done: int = 0) -> list[str]:
    """Given lines or lists of tokens, as lines. They follow `done` others of the input `name`."""
    if not all(map(isinstance, items, repeat(str))):
        items = [_as_line(item, name, number) for number, item in enumerate(items, done + 1)]
    text = "".join(items)
    if "\n" in text or "\r" in text or "\ufeff" in text:
        return [one_line(_trim(line)) for line in items]
    return items


def _given_blocks(lines: Iterable[Line]) -> Iterator[list[str]]:
    done, name = 0, name_of(lines)
    for block in blocks_of(lines, name):
        yield as_lines(block, name, done)
        done += len(block)


def _as_line(item: object, name: str, number: int) -> str:
    if isinstance(item, str):
        return item
    is_list = isinstance(item, Iterable) and not isinstance(item, bytes | Mapping | set)
    tokens: list[Any] = list(item) if is_list else [item]  # type: ignore[call-overload]
    for token in tokens:
        if not isinstance(token, str):
            found = token if token is None or isinstance(token, Real) else type(token).__name__
            cause = f"expected a string or a list of tokens, not {found}"
            raise UserError.at(name, number, cause + " among its tokens" * is_list)
    if tokens == [""]:
        return ""
    return " ".join(token.translate(_BLANKS_IN_TOKEN) or "\u00a0" for token in tokens)
