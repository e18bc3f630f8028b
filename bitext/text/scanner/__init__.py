"""The one scanner, which tells prose from numbers, placeholders, tags and the like.

A *literal* is a span that is not prose. It is never cut, translated or listed as a term.
"""

from bitext.text.scanner.markup import pair_tags, plain_text, tag_name
from bitext.text.scanner.numbers import comparable_numbers
from bitext.text.scanner.scanning import (
    find_literals,
    literals_by_index,
    may_open_literals,
    scan,
    tags_of_lines,
)
from bitext.text.scanner.spans import Kind, Span

__all__ = [
    "Kind",
    "Span",
    "comparable_numbers",
    "find_literals",
    "literals_by_index",
    "may_open_literals",
    "pair_tags",
    "plain_text",
    "scan",
    "tag_name",
    "tags_of_lines",
]
