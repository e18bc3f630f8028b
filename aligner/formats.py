"""The ways of writing an alignment. Each yields lines without their ends."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from aligner.alignment import Alignment
from bitext.segmented import SegmentedText
from bitext.segmenter import Kind

_KINDS = [kind.name.lower() for kind in Kind]


def link_lines(alignment: Alignment) -> Iterator[str]:
    return alignment.links.lines()


def json_lines(alignment: Alignment) -> Iterator[str]:
    for line in range(len(alignment)):
        record = {
            "source": _side(alignment.source, line),
            "target": _side(alignment.target, line),
            "links": [
                {"source": i, "target": j, "probability": round(probability, 4), "reason": reason}
                for i, j, probability, reason in alignment[line]
            ],
            "score": round(float(alignment.pair_scores[line]), 4),
        }
        text = json.dumps(record, ensure_ascii=False)
        for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        yield text


def wpt_lines(alignment: Alignment) -> Iterator[str]:
    """WPT03: one link a line, everything counted from 1."""
    for line in range(len(alignment)):
        for link in alignment[line]:
            yield f"{line + 1:04} {link.source + 1} {link.target + 1} S {link.probability:.4f}"


def table_lines(alignment: Alignment) -> Iterator[str]:
    """For people: each link as its two words, with an empty line after each pair."""
    for line in range(len(alignment)):
        source, target = alignment.source.text.tokens(line), alignment.target.text.tokens(line)
        for i, j, probability, reason in alignment[line]:
            yield f"{f'{i}-{j}':<7} {probability:.2f}  {reason:<10}  {source[i]:<16}  {target[j]}"
        yield ""


def _side(text: SegmentedText, line: int) -> dict[str, Any]:
    span, table = slice(text.bounds[line], text.bounds[line + 1]), text.segments
    rows = text.rows[span]
    columns = (
        text.token[span],
        table.start[rows],
        table.end[rows],
        table.form_ids[rows],
        table.kind[rows],
    )
    segments = [
        {
            "token": token,
            "start": start,
            "end": end,
            "form": table.forms[form],
            "kind": _KINDS[kind],
        }
        for token, start, end, form, kind in zip(*(c.tolist() for c in columns), strict=True)
    ]
    return {"tokens": text.text.tokens(line), "segments": segments}


FORMATS: dict[str, Callable[[Alignment], Iterator[str]]] = {
    "links": link_lines,
    "jsonl": json_lines,
    "wpt": wpt_lines,
    "words": table_lines,
}
