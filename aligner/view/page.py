"""Pictures as one page that needs no other file."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from aligner.view.picture import Cell, Picture, Reference, Sentence, reference_links
from bitext.errors import UserError

MAX_PAIRS = 100_000
MAX_CHARACTERS = 200_000_000


def check_page_size(pairs: int, characters: int = 0) -> None:
    if pairs > MAX_PAIRS or characters > MAX_CHARACTERS:
        raise UserError(
            f"a page holds {MAX_PAIRS:,} pairs or {MAX_CHARACTERS:,} characters at most. "
            "Write links or jsonl, and choose some with `smt-suite view --lines`"
        )


def page_lines(pictures: Iterable[Picture], title: str = "Word links") -> Iterator[str]:
    """The users' words are held as JSON, and the page's script sets them only as text."""
    pairs: list[str] = []
    shown, reference, digest, size = set(), None, sha256(), 0
    for picture in pictures:
        pairs.append(_json(_pair(picture)))
        digest.update(pairs[-1].encode())
        size += len(pairs[-1])
        shown.add(picture.line)
        reference = picture.reference
        check_page_size(len(pairs), size)
    about = {
        "id": digest.hexdigest()[:16],
        "comparison": reference and ("gold" if reference.is_gold else "system"),
        "otherGold": _other_gold(reference, shown),
    }
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    page = Template(template).substitute(
        title=escape(title.encode("utf-8", "replace").decode()),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        about=_json(about),
    )
    head, _, tail = page.rstrip("\n").rpartition("[/* pairs */]")
    yield from f"{head}[".split("\n")
    yield from (pair + "," * (n < len(pairs)) for n, pair in enumerate(pairs, 1))
    yield from f"]{tail}".split("\n")


def _pair(picture: Picture) -> dict[str, Any]:
    compared = picture.compared
    return {
        "line": picture.line,
        "score": round(picture.score, 3),
        "sides": [_side(picture.source), _side(picture.target)],
        "links": [
            [*cell, round(detail.probability, 2), detail.reason] if detail else cell
            for cell, detail in picture.links.items()
        ],
        **({} if compared is None else {"reference": _written(compared)}),
    }


def _side(sentence: Sentence) -> dict[str, Any]:
    marked = {
        "names": sentence.names,
        "compounds": sentence.compounds,
        "rtl": sentence.right_to_left,
    }
    return {"tokens": sentence.printable, **{key: value for key, value in marked.items() if value}}


def _other_gold(reference: Reference | None, shown: set[int]) -> dict[int, str]:
    """Saving must not lose the gold of lines that the page leaves out."""
    if not reference or not reference.is_gold:
        return {}
    lines = (line for line in range(1, len(reference.file.possible) + 1) if line not in shown)
    return {line: _written(reference_links(reference.file, line)) for line in lines}


def _written(links: Mapping[Cell, bool]) -> str:
    return " ".join(f"{i}{'-' if sure else '?'}{j}" for (i, j), sure in links.items())


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode("utf-8", "replace").decode()
