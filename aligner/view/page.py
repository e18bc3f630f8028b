"""Pictures as one page that needs no other file. Its markup, style and scripts are in `web/`."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any

from aligner.view.pair_data import pair_json, pairs_json, script_json, written_links
from aligner.view.picture import Picture, PictureStream, Reference
from bitext.errors import UserError
from bitext.formats.link_files import NO_LINKS
from bitext.segmenter.clitics import load_clitics

MAX_PAIRS = 100_000
MAX_CHARACTERS = 200_000_000
NOTEBOOK_PAIRS = 100

_MAIN_SCRIPT = "controls.js"
_IMPORT = re.compile(r'^import \{.*\} from "\./(.+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)
_WORDS_IN_TITLE = 6


def check_page_size(pairs: int, characters: int = 0) -> None:
    """Refuse a page that a browser would struggle to open."""
    if pairs > MAX_PAIRS or characters > MAX_CHARACTERS:
        raise UserError(
            f"a page holds {MAX_PAIRS:,} pairs or {MAX_CHARACTERS:,} characters at most. "
            "Write links or jsonl, and choose some with `smt-suite view --lines`"
        )


def page_lines(
    pictures: Iterable[Picture], title: str | None = None, line_count: int = 0
) -> Iterator[str]:
    """Yield the lines of a page on which links can be read and corrected.

    The users' words are held as JSON, and the page's scripts set them only as text.

    Args:
        pictures: The pairs to show, in the order of their lines.
        title: The page's title. By default it quotes the first words of the text.
        line_count: How many lines the text has, if the pictures do not tell. The gold that the
            page saves has as many.
    """
    pairs: list[str] = []
    shown, reference, digest, size = set[int](), None, sha256(), 0

    def add(pair: str) -> None:
        nonlocal size
        pairs.append(pair)
        digest.update(pair.encode())
        check_page_size(len(pairs), size := size + len(pair))

    if isinstance(pictures, PictureStream) and (linked := pictures.unread):
        check_page_size(len(linked.rows))
        for pair in pairs_json(linked):
            add(pair)
        shown, reference = set((linked.rows + 1).tolist()), linked.reference
        title = title or next(filter(None, map(_title_of, pictures)), None)
    else:
        for picture in pictures:
            add(pair_json(picture))
            shown.add(picture.line)
            reference, title = picture.reference, title or _title_of(picture)
    if isinstance(pictures, PictureStream):
        line_count = line_count or pictures.count_lines()
    comparison = reference and ("gold" if reference.is_gold else "system")
    digest.update(str(comparison).encode())
    about = {
        "id": digest.hexdigest()[:16],  # The browser keeps corrections under this name.
        "comparison": comparison,
        "lineCount": max([line_count, *shown]),
        "otherGold": _other_gold(reference, shown),
        "noLinks": NO_LINKS,
        "clitics": _clitics(),
    }
    script = "".join(_scripts(_MAIN_SCRIPT, set()))
    page = Template(_web_file("page.html")).substitute(
        title=escape((title or "Word links").encode("utf-8", "replace").decode()),
        style=_web_file("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        about=script_json(about),
    )
    head, _, tail = page.rstrip("\n").rpartition("[/* pairs */]")
    yield from f"{head}[".split("\n")
    yield from (pair + "," * (n < len(pairs)) for n, pair in enumerate(pairs, 1))
    yield from f"]{tail}".split("\n")


def notebook_html(pictures: Iterable[Picture], line_count: int = 0) -> str:
    """Make a frame with the page of the first pairs, for an object's `_repr_html_` in Jupyter.

    Args:
        pictures: The pairs to show. Only the first hundred are taken from it.
        line_count: How many lines the text has, as for `page_lines`.
    """
    first = list(islice(pictures, NOTEBOOK_PAIRS + 1))
    title = f"The first {NOTEBOOK_PAIRS} pairs" if len(first) > NOTEBOOK_PAIRS else "Word links"
    page = "\n".join(page_lines(first[:NOTEBOOK_PAIRS], title, line_count))
    style = "width: 100%; height: 600px; border: 1px solid #dde2e9; resize: vertical"
    return f'<iframe title="Word links" style="{style}" srcdoc="{escape(page)}"></iframe>'


def _web_file(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")


def _scripts(name: str, seen: set[str]) -> Iterator[str]:
    """Yield a module after those that it imports. They will share one scope, and so their names."""
    seen.add(name)
    text = _web_file(name)
    for imported in _IMPORT.findall(text):
        if imported not in seen:
            yield from _scripts(imported, seen)
    yield _EXPORT.sub("", _IMPORT.sub("", text))


def _title_of(picture: Picture) -> str | None:
    words = picture.source.printable[:_WORDS_IN_TITLE]
    return f"Word links: {' '.join(words)[:80]}…" if words else None


def _clitics() -> dict[str, Any]:
    """What the search lets stand before a word, and each (free ending, ending with a pronoun)."""
    clitics = load_clitics()
    endings = [(s.free, s.written + s.letters) for s in clitics.suffixes if s.host is None]
    return {"beginnings": sorted(clitics.written_prefixes), "endings": endings}


def _other_gold(reference: Reference | None, shown: set[int]) -> dict[int, str]:
    """Saving must not lose the gold of lines that the page leaves out."""
    if not reference or not reference.is_gold:
        return {}
    lines = range(1, len(reference.file.possible) + 1)
    others = ((line, reference.links_of(line)) for line in lines if line not in shown)
    return {n: written_links(links) for n, links in others if links is not None}
