"""The ways of writing an alignment.

Each takes the consecutive parts of one corpus, and yields lines without their ends.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, starmap
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from aligner.alignment import Alignment, Link
from aligner.analysis import UPOS, Analysis, NameClass
from aligner.linked_words import linked_words
from aligner.pipeline.runner import unchanged
from aligner.rules.grammar import IS_CONTENT
from aligner.view import Picture, page_lines
from bitext.runtime.memory_budget import MIB
from bitext.segmenter import Kind
from bitext.segmenter.segments import LITERALS
from bitext.text.segmented import SegmentedText

_WITH_PAIR_SCORES = "jsonl", "giza", "html"
_KINDS = [kind.name.lower() for kind in Kind]
_NAME_CLASSES = [name.name.lower() if name else None for name in NameClass]


def write_parts(
    file: TextIO, style: str, align: Callable[[Callable[[Alignment], Any]], Iterator[Any]]
) -> None:
    """`align(then)` yields `then(part)` for each part. Each is flushed before the next is made."""

    def flushing(parts: Iterator[Any]) -> Iterator[Any]:
        with closing(parts):  # type: ignore[type-var]
            for part in parts:
                yield part
                file.flush()

    if style == "links":  # These are spelled where they were made, and little is sent back.
        file.writelines(flushing(align(_link_text)))
    else:
        parts = flushing(align(_PairScoring() if style in _WITH_PAIR_SCORES else unchanged))
        file.writelines(f"{line}\n" for line in FORMATS[style](parts))


class _PairScoring:
    """Scores the pairs where they were linked, within that worker's share of the memory."""

    resting_bytes = 150 * MIB  # Mostly the language identifier.

    def __call__(self, part: Alignment) -> Alignment:
        part.pair_scores  # noqa: B018
        return part


def _link_text(part: Alignment) -> str:
    return part.links.text()


def link_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    for part in parts:
        yield from part.links.lines()


def json_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    for record in chain.from_iterable(map(records, parts)):
        text = json.dumps(record, ensure_ascii=False)
        for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        yield text


def wpt_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    """WPT03: one link a line, everything counted from 1."""
    for number, links in enumerate(chain.from_iterable(parts), 1):
        for link in links:
            yield f"{number:04} {link.source + 1} {link.target + 1} S {link.probability:.4f}"


def giza_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    """GIZA++'s A3. Unlike there, a target word may stand under several source words."""
    scored = (zip(_pairs(part), part.pair_scores.tolist(), strict=True) for part in parts)
    for number, ((source, target, links), score) in enumerate(chain.from_iterable(scored), 1):
        linked = [""] * len(source)
        for link in links:
            linked[link.source] += f"{link.target + 1} "
        free = sorted(set(range(len(target))) - {link.target for link in links})
        groups = zip(["NULL", *source], ["".join(f"{j + 1} " for j in free), *linked], strict=True)
        lengths = f"source length {len(source)} target length {len(target)}"
        yield f"# Sentence pair ({number}) {lengths} alignment score : {score:.4g}"
        yield "".join(f"{word} " for word in target)
        yield "".join(f"{word} ({{ {positions}}}) " for word, positions in groups)


def table_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    """Write each link as its two words, with an empty line after each pair."""
    for rows in chain.from_iterable(map(linked_words, parts)):
        for (i, j, probability, reason), source, target in rows:
            yield f"{f'{i}-{j}':<7} {probability:.2f}  {reason:<10}  {source:<16}  {target}"
        yield ""


def tokenized_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    """The source's words, the target's words and the links between those, with tabs between."""
    for part in parts:
        for source, target, links in part.tokenized():
            yield "\t".join(map(" ".join, (source, target, (f"{i}-{j}" for i, j in links))))


def html_lines(parts: Iterable[Alignment]) -> Iterator[str]:
    """One page, so the parts are gathered, up to its limit."""
    return page_lines(pictures(parts))


def pictures(parts: Iterable[Alignment]) -> Iterator[Picture]:
    return starmap(Picture.of_record, enumerate(chain.from_iterable(map(records, parts)), 1))


def records(alignment: Alignment) -> Iterator[dict[str, Any]]:
    """Everything that is known of each pair; docs/aligning.md describes the fields."""
    sides = list(zip(alignment.texts, alignment.analyses or (None, None), strict=True))
    compounds, turned = _compounds_by_line(alignment), alignment.corpus.turned
    for line, links in enumerate(alignment):
        described = [_side(*side, line) for side in (sides[::-1] if turned[line] else sides)]
        for side, given in enumerate(alignment.tokens):
            if described[side]["tokens"] != (pieces := given.tokens(line)):
                described[side] = {"tokens": pieces, "words": described[side]}
                compounds.pop(line, None)  # They count words, and links count pieces.
        yield {
            "source": described[0],
            "target": described[1],
            "links": [
                {"source": i, "target": j, "probability": round(probability, 4), "reason": reason}
                for i, j, probability, reason in links
            ],
            "compounds": compounds.get(line, []),
            "score": round(float(alignment.pair_scores[line]), 4),
        }


def _pairs(part: Alignment) -> Iterator[tuple[list[str], list[str], list[Link]]]:
    source, target = part.tokens
    for line, links in enumerate(part):
        yield source.tokens(line), target.tokens(line), links


def _side(text: SegmentedText, analysis: Analysis | None, line: int) -> dict[str, Any]:
    span, table = slice(text.bounds[line], text.bounds[line + 1]), text.segments
    rows = text.rows[span]
    columns = {
        "token": text.token[span].tolist(),
        "start": table.start[rows].tolist(),
        "end": table.end[rows].tolist(),
        "form": _named(table.forms, table.form_ids[rows]),
        "kind": [
            LITERALS[literal] or _KINDS[kind]
            for literal, kind in zip(
                table.literal[rows].tolist(), table.kind[rows].tolist(), strict=True
            )
        ],
    }
    if analysis:
        columns |= {
            "lemma": _named(analysis.lemmas, analysis.lemma_ids[span]),
            "tag": _named(UPOS, analysis.tags[span]),
            "name": _named(_NAME_CLASSES, analysis.name_class[span]),
        }
    segments = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return {"tokens": text.text.tokens(line), "segments": segments}


def _named(names: Sequence[str | None], numbers: NDArray[np.integer]) -> list[str | None]:
    return [names[number] for number in numbers.tolist()]


def _compounds_by_line(alignment: Alignment) -> dict[int, list[dict[str, Any]]]:
    by_line: dict[int, list[dict[str, Any]]] = {}
    turned = alignment.corpus.turned
    if analyses := alignment.analyses:
        lines = analyses[0].compounds.bounds.searchsorted(alignment.compounds[0], side="right") - 1
        for line, source, target in zip(lines.tolist(), *alignment.compounds, strict=True):
            pair = _compound(analyses[0], source), _compound(analyses[1], target)
            names = ("target", "source") if turned[line] else ("source", "target")
            by_line.setdefault(line, []).append(dict(zip(names, pair, strict=True)))
    return by_line


def _compound(analysis: Analysis, index: int) -> dict[str, Any]:
    compounds = analysis.compounds
    rows = slice(compounds.first[index], compounds.end[index])
    return {
        "tokens": list(dict.fromkeys(analysis.token[rows].tolist())),
        "lemmas": _named(
            analysis.lemmas, analysis.lemma_ids[rows][IS_CONTENT[analysis.tags[rows]]]
        ),
        "kind": compounds.kinds[compounds.kind[index]],
    }


FORMATS: dict[str, Callable[[Iterable[Alignment]], Iterator[str]]] = {
    "links": link_lines,
    "jsonl": json_lines,
    "giza": giza_lines,
    "wpt": wpt_lines,
    "html": html_lines,
    "words": table_lines,
    "tokenized": tokenized_lines,
}
