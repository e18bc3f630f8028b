"""JSON records of a text and its spans by character offsets, as annotation tools keep them.

The tools differ in their keys and nesting, so a record is searched for whatever has the shape of a
span, and is written again as it was, with the translation and the new offsets.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

from aligner.projection.sentences import TokenizedSentence
from bitext.errors import UserError

_OPENING = re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*"(?:[^"\\\n]|\\.)*+"\s*,\s*[{\[])')
_TEXT_KEYS = ("text", "data", "content", "sentence")
_OFFSET_KEYS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
_LABEL_KEYS = ("label", "labels", "entity_group", "entity", "type", "tag")
_QUOTING_KEYS = ("text", "word")
_USERS_OWN_KEYS = ("meta", "metadata", "data", "tokens")  # They hold no spans.
# These describe the source's text, and would be wrong of its translation.
_STALE_KEYS = ("sents", "_input_hash", "_task_hash", "globalOffsets")


class CharacterSpan(NamedTuple):
    """The characters `start:end` of a text, counted in code points, and their label."""

    start: int
    end: int
    label: str


class _Slot(NamedTuple):
    """Where a record keeps a span: `holder[keys[0]]` is its start, and it is part of `item`."""

    holder: Any
    keys: tuple[Any, Any]
    item: Any
    items: list[Any]


def is_json(lines: Iterable[str]) -> bool:
    """Tell JSON records from columns and running text, by how they begin."""
    return _OPENING.match("\n".join(islice(filter(str.strip, lines), 4))) is not None


def is_one_array(lines: Iterable[str]) -> bool:
    """Tell an array of records, as Label Studio exports, from JSON Lines."""
    start = "".join(line[:1000] for line in islice(filter(str.strip, lines), 3))
    return re.match(r"\s*\[\s*[{\[]", start) is not None


def read_records(lines: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
    """Yield each record, after the words by which a message points to it."""
    is_array, first = is_one_array(lines), next(filter(str.strip, lines))
    if is_array or first.strip() in ("{", "["):
        whole = _parse("\n".join(lines), name, 1)
        for number, record in enumerate(whole if is_array else [whole], 1):
            yield f"{name}, record {number}", record
        return
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{name}, line {number}", _parse(line, name, number)


def text_of(record: Any, where: str) -> str:
    """Return a record's text."""
    if not (place := _text_place(record)):
        raise UserError(f'{where}: found no text. Put it under the key "text"')
    return place[0][place[1]]


def spans_in(record: Any, text: str, where: str) -> list[CharacterSpan]:
    """List a record's spans. One that quotes its text is checked against it."""
    spans = []
    for holder, keys, _, _ in _slots(record):
        start, end = (holder[key] for key in keys)
        if not all(type(n) in (int, float) and n % 1 == 0 for n in (start, end)):
            raise UserError(f"{where}: offsets must be whole numbers, not {start!r} and {end!r}")
        start, end = int(start), int(end)
        quoted = holder.get("text") if isinstance(holder, dict) else None
        if isinstance(quoted, str) and not _quotes(quoted, text[start:end]):
            start, end = _from_utf16(text, start), _from_utf16(text, end)
            if not _quotes(quoted, text[start:end]):
                cause = f"the span '{quoted[:40]}' has the offsets of '{text[start:end][:40]}'"
                raise UserError(f"{where}: {cause}")
        if not 0 <= start <= end <= len(text):
            cause = f"the span from {start} to {end} is not within the {len(text)} characters"
            raise UserError(f"{where}: {cause} of the text")
        spans.append(CharacterSpan(start, end, _label_of(holder)))
    return spans


def translate_record(
    record: Any, target: TokenizedSentence, spans: Sequence[CharacterSpan | None]
) -> Any:
    """Change a record into that of its translation. `spans` has None for each that was lost."""
    slots, lost_ids = list(_slots(record)), []
    has_tokens = isinstance(record, dict) and isinstance(record.get("tokens"), list)
    target = _cut_at_spans(target, spans)
    for (holder, keys, item, items), span in zip(slots, spans, strict=True):
        if span is None:
            items[:] = [other for other in items if other is not item]
            lost_ids += [item["id"]] if isinstance(item, dict) and "id" in item else []
            continue
        holder[keys[0]], holder[keys[1]] = span.start, span.end
        if isinstance(holder, dict):
            first, end = target.tokens_within(span.start, span.end)
            changes: dict[str, Any] = dict.fromkeys(
                _QUOTING_KEYS, target.text[span.start : span.end]
            )
            changes |= {"token_start": first, "token_end": end - 1}
            holder.update({key: value for key, value in changes.items() if key in holder})
    _drop_stale(record, lost_ids)
    holder, key = _text_place(record) or ({}, "")
    holder[key] = target.text
    if has_tokens:
        record["tokens"] = _tokens_like(record["tokens"], target)
    return record


def new_record(tool: str, target: TokenizedSentence, spans: Sequence[CharacterSpan]) -> Any:
    """Make a record as `spacy`, `doccano` or `label-studio` imports it."""
    text = target.text
    if tool == "doccano":
        return {"text": text, "label": [list(span) for span in spans]}
    if tool == "spacy":
        # `Doc.from_json` needs tokens, and each span must lie on their edges.
        tokens = _tokens_like([], _cut_at_spans(target, spans))
        if any(a.end > b.start for a, b in pairwise(sorted(spans))):  # Entities may not overlap.
            groups = {"sc": [span._asdict() | {"kb_id": ""} for span in spans]}
            return {"text": text, "spans": groups, "tokens": tokens}
        return {"text": text, "ents": [span._asdict() for span in sorted(spans)], "tokens": tokens}
    control = {"from_name": "label", "to_name": "text", "type": "labels"}
    values = ({"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans)
    return {
        "data": {"text": text},
        "predictions": [{"result": [control | {"value": v} for v in values]}],
    }


def json_line(record: Any) -> str:
    """Write a record on one line, for every reader's idea of a line."""
    text = json.dumps(record, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, f"{error.msg} at column {error.colno}"
    except (RecursionError, ValueError):
        line, cause = first_line, "it is nested too deeply, or a number is too long"
    raise UserError.at(name, line, f"this is not valid JSON: {cause}")


def _text_place(record: Any) -> tuple[Any, Any] | None:
    if isinstance(record, list):
        return (record, 0) if record and isinstance(record[0], str) else None
    if not isinstance(record, dict):
        return None
    if key := next((key for key in _TEXT_KEYS if isinstance(record.get(key), str)), None):
        return record, key
    if not isinstance(data := record.get("data"), dict):
        return None
    # Label Studio's users name the field themselves.
    texts = [key for key, value in data.items() if isinstance(value, str)]
    return (data, texts[0]) if len(texts) == 1 else _text_place(data)


def _slots(record: Any) -> Iterator[_Slot]:
    """Find spans in lists: each `[start, end, label]`, and each object with two offsets."""
    waiting: list[tuple[Any, Any, Any]] = [(record, None, None)]
    while waiting:
        value, item, items = waiting.pop()
        if isinstance(value, dict):
            keys = next((keys for keys in _OFFSET_KEYS if all(key in value for key in keys)), None)
            if keys and items is not None and value is not record:
                yield _Slot(value, keys, item, items)
                continue
            inner = [part for key, part in value.items() if key not in _USERS_OWN_KEYS]
            waiting += [(part, item, items) for part in reversed(inner)]
        elif isinstance(value, list):
            if items is not None and _is_triple(value):
                yield _Slot(value, (0, 1), item, items)
            else:
                waiting += [(part, part, value) for part in reversed(value)]


def _is_triple(value: list[Any]) -> bool:
    has_offsets = len(value) >= 3 and all(type(n) in (int, float) for n in value[:2])
    return has_offsets and (
        isinstance(value[2], str) or (len(value) == 3 and type(value[2]) is int)
    )


def _label_of(holder: Any) -> str:
    if isinstance(holder, list):
        return str(holder[2])
    label = next((holder[key] for key in _LABEL_KEYS if holder.get(key) not in (None, [])), "SPAN")
    return str(label[0] if isinstance(label, list) else label)


def _quotes(quoted: str, text: str) -> bool:
    """Label Studio writes a line break in a quotation as a backslash and an n."""
    return quoted.split() == text.split() or quoted.replace("\\n", " ").split() == text.split()


def _from_utf16(text: str, units: int) -> int:
    """Tools that run in a browser may count an emoji as two characters."""
    return sum(end <= units for end in accumulate(1 + (letter > "\uffff") for letter in text))


def _cut_at_spans(
    target: TokenizedSentence, spans: Sequence[CharacterSpan | None]
) -> TokenizedSentence:
    """A span that leaves out a clitic makes two tokens of its first word."""
    inner_starts = {span.start for span in spans if span} - set(target.starts)
    if not inner_starts:
        return target
    starts = sorted({*target.starts, *inner_starts})
    ends = sorted({*map(target.end, range(len(target.tokens))), *inner_starts})
    return TokenizedSentence(
        target.text, [target.text[a:b] for a, b in zip(starts, ends, strict=True)], starts
    )


def _tokens_like(old: list[Any], target: TokenizedSentence) -> list[Any]:
    """The source's tags and dependencies are not those of the new tokens, and are left out."""
    if old and not isinstance(old[0], dict):
        return list(target.tokens)
    keys = {"id", "start", "end", *(old[0] if old else ())}
    tokens = []
    for n, (token, start) in enumerate(zip(target.tokens, target.starts, strict=True)):
        end = start + len(token)
        known = {
            "text": token,
            "id": n,
            "start": start,
            "end": end,
            "ws": target.text[end : end + 1] == " ",
        }
        tokens.append({key: value for key, value in known.items() if key in keys})
    return tokens


def _drop_stale(record: Any, lost_ids: list[Any]) -> None:
    """Relations go with the spans that they join."""
    waiting = [record]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            for key in _STALE_KEYS:
                value.pop(key, None)
            if "head_span" in value and "child_span" in value:  # Prodigy's relations.
                for end in "head", "child":
                    value[end] = value[f"{end}_span"].get("token_end", value.get(end))
            waiting += [part for key, part in value.items() if key not in _USERS_OWN_KEYS]
        elif isinstance(value, list):
            value[:] = [item for item in value if not _joins_any(item, lost_ids)]
            waiting += value


def _joins_any(item: Any, ids: list[Any]) -> bool:
    return isinstance(item, dict) and any(
        key in item and item[key] in ids for key in ("from_id", "to_id")
    )
