"""Writing quotation marks as the target language does. Models with no `role` get none of this."""

import re

from bitext.languages import ARABIC, ENGLISH
from smt.translation.preparation import Preparer
from smt.translation.preparation.rules import TEXT_RULES

_QUOTE = ['"']
_SINGLE_QUOTATION = re.compile(TEXT_RULES["single_quotation"])


def with_double_quotes(text: str, source: Preparer) -> str:
    """Double the single quotes of English, if its target is a language with no capitals."""
    applies = source.role and source.fold_case and source.rules.code == ENGLISH.code
    return _SINGLE_QUOTATION.sub(r'"\1"', text) if applies and not source.tokenized else text


def place_closing_quotes(pieces: list[list[str]], target: Preparer) -> None:
    """Exchange each closing quote with a stop or a comma that is on its wrong side."""
    if not target.role or target.tokenized or _QUOTE not in pieces:
        return
    code = ARABIC.code if target.rules.is_arabic else target.rules.code
    before, after = (
        TEXT_RULES[f"{side}_closing_quote"].get(code, ()) for side in ("before", "after")
    )
    quotes = [position for position, own in enumerate(pieces) if own == _QUOTE]
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=False):
        left, right = "".join(pieces[closing - 1]), "".join(next(iter(pieces[closing + 1 :]), ()))
        step = (right in before) - (left in after)
        is_doubled = left in TEXT_RULES["stops"] and right in TEXT_RULES["stops"]
        if step and not is_doubled and closing - opening > TEXT_RULES["least_quoted"]:
            pieces[closing], pieces[closing + step] = pieces[closing + step], pieces[closing]


def attach_last_quote(line: str, target: Preparer) -> str:
    """A quote that ends a line closes what an earlier line opened, so it takes no space."""
    applies = target.role and not target.tokenized and line.endswith(' "')
    return line[:-2] + '"' if applies else line
