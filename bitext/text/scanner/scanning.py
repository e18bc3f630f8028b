"""Finding the spans of a text, by the patterns in `patterns.toml`."""

import re
import threading
import tomllib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from operator import itemgetter
from pathlib import Path
from typing import Any

from bitext.text.scanner.spans import Kind, Span

_FRAGMENT = re.compile(r"<<(\w+)>>")
_COMPILING = threading.Lock()
_NUMBER = Kind.NUMBER
_TOKEN_END = re.compile(r"\s|\Z")


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "patterns.toml").read_text("utf-8"))


def _expand(pattern: str) -> str:
    return _FRAGMENT.sub(lambda name: f"(?:{_expand(_rules()['fragments'][name[1]])})", pattern)


def _compile(pattern: str) -> Any:
    import regex  # Text that is all prose never pays for this import.

    return regex.compile(_expand(pattern), regex.VERBOSE | regex.DOTALL)


@cache
def _shortcut(name: str) -> re.Pattern[str]:
    return re.compile(_rules()[name], re.VERBOSE)


@cache
def _literal_pattern() -> tuple[Any, list[tuple[Kind, str]]]:
    """A pattern that skips to a token's next literal, and the kind and form of each group."""
    literals = _rules()["literals"]
    groups = "|".join(f"({literal['pattern']})" for literal in literals)
    types = [(Kind(literal["kind"]), literal["form"]) for literal in literals]
    return _compile(rf"\S*?(?:{groups})"), types


@cache
def _prose() -> Any:
    groups = (f"(?P<{kind}>{pattern})" for kind, pattern in _rules()["prose"].items())
    return _compile(f"{'|'.join(groups)}|(?P<punctuation>.)")


def find_literals(text: str) -> list[Span]:
    """The spans of `text` that are not prose, in order. `text` may be a line or a single token."""
    return _literals_from(text, 0)


def _literals_from(text: str, first_clue: int) -> list[Span]:
    spans, done = [], 0
    find_clue, plain_amount = _shortcut("clue").search, _shortcut("plain_amount").match
    while clue := find_clue(text, done or first_clue):
        if amount := plain_amount(text, clue.start()):
            spans.append(Span(_NUMBER, amount.start(), amount.end(1), amount[1], "amount"))
            done = amount.end()
            continue
        with _COMPILING:  # The first call is slow, and only one thread should make it.
            pattern, types = _literal_pattern()
        start = clue.start()
        while start > done and not text[start - 1].isspace():
            start -= 1
        while match := pattern.match(text, start):
            group = match.lastindex
            (kind, form), (first, start) = types[group - 1], match.span(group)
            spans.append(Span(kind, first, start, text[first:start], form))
            if start == len(text) or text[start].isspace():
                break
        token_end = _TOKEN_END.search(text, start)
        assert token_end
        done = token_end.end()
    return spans


def literals_by_index(texts: Sequence[str]) -> dict[int, list[Span]]:
    """`find_literals` for many lines or tokens, keyed by index. Those with none are left out.

    One pass over all the texts finds the few that are worth scanning.
    """
    joined, find_clue = "\n".join(texts), _shortcut("clue").search
    ends = list(accumulate(len(text) + 1 for text in texts))
    found, done = {}, 0
    while clue := find_clue(joined, done):
        index = bisect_right(ends, clue.start())
        if spans := _literals_from(texts[index], clue.start() - (ends[index - 1] if index else 0)):
            found[index] = spans
        done = ends[index]
    return found


def tags_of_lines(lines: Sequence[str]) -> list[tuple[int, Span]]:
    """The tags that `find_literals` finds in each line, but many times faster.

    Each comes after its offset in the lines as line feeds would join them. Its own offsets are of
    no use, since tags that are alike may share one `Span`.
    """
    split, starts = _shortcut("plain_tag").split, [0, *accumulate(len(it) + 1 for it in lines)]
    parts = split(text := "\n".join(lines))
    spans = {part: find_literals(part) for part in set(parts[1::2])}
    alone = {part: found[0] for part, found in spans.items() if found and found[0].text == part}
    doubts = [match.start() for match in _shortcut("tags_need_line").finditer(text)]
    tags = list(zip(list(accumulate(map(len, parts)))[::2], parts[1::2], strict=False))
    doubts += [at for at, part in tags if part not in alone]
    scanned = {bisect_right(starts, at) - 1 for at in doubts}
    found = [(at, alone[it]) for at, it in tags if bisect_right(starts, at) - 1 not in scanned]
    for line in scanned:
        literals = find_literals(lines[line])
        found += [(starts[line] + it.start, it) for it in literals if it.kind is Kind.TAG]
    return sorted(found, key=itemgetter(0))


def may_open_literals(tokens: Sequence[str]) -> list[int]:
    """The indices of the tokens that may open markup or a placeholder that goes on past a space."""
    joined, found, index, done = "\n".join(tokens), [], 0, 0
    for match in re.finditer(_rules()["opening"], joined):
        index += joined.count("\n", done, done := match.start())
        found.append(index)
    return found


def scan(text: str) -> list[Span]:
    """All spans of `text`, in order. Joined together, their texts are `text` again."""
    spans: list[Span] = []
    done = 0
    for literal in find_literals(text):
        spans += (*_scan_prose(text, done, literal.start), literal)
        done = literal.end
    return [*spans, *_scan_prose(text, done, len(text))]


def _scan_prose(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _prose().finditer(text, start, end):
        yield Span(Kind(match.lastgroup), match.start(), match.end(), match[0])
