"""JSON records of a text and its spans by character offsets, as annotation tools keep them.

The tools differ in their keys and nesting, so a record is searched for whatever has the shape of a
span, and is written again as it was, with the translation and the new offsets.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from aligner.projection.sentences import CharacterSpan, SentenceBatch, TokenizedSentence

Slot = tuple[Any, Any, Any, Any, list[Any]]
"""Where a record keeps a span: what holds it, the keys of its start and end there, the item of
which it is a part, and the list that has that item."""

Edges = tuple[int, int]

_TEXT_KEYS = ("text", "data", "content", "sentence")
_OFFSET_KEYS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
_LABEL_KEYS = ("label", "labels", "entity_group", "entity", "type", "tag")
_QUOTING_KEYS = ("text", "word")
_USERS_OWN_KEYS = ("meta", "metadata", "data", "tokens")  # They hold no spans.
# These describe the source's text, and would be wrong of its translation.
_STALE_KEYS = ("sents", "_input_hash", "_task_hash", "globalOffsets")
_NUMBERS, _CONTAINERS = (int, float), (dict, list)


class BadRecord(Exception):
    """A record lacks its text, or has a span that does not fit it."""


def text_of(record: Any) -> str:
    """Return a record's text."""
    holder, key = _text_place(record)
    return holder[key]


def find_slots(record: Any) -> list[Slot]:
    """Find spans in lists: each `[start, end, label]`, and each object with two offsets."""
    slots: list[Slot] = []
    waiting: list[tuple[Any, Any, Any]] = [(record, None, None)]
    while waiting:
        value, item, items = waiting.pop()
        if type(value) is list:
            if items is not None and _is_triple(value):
                slots.append((value, 0, 1, item, items))
                continue
            for part in reversed(value):
                if type(part) in _CONTAINERS:
                    waiting.append((part, part, value))
            continue
        for start, end in _OFFSET_KEYS if items is not None else ():
            if start in value and end in value:
                slots.append((value, start, end, item, items))
                break
        else:
            for key, part in reversed(value.items()):
                if type(part) in _CONTAINERS and part and key not in _USERS_OWN_KEYS:
                    waiting.append((part, item, items))
    return slots


def span_in(slot: Slot, text: str) -> tuple[int, int, str]:
    """Return a span's start, end and label. One that quotes its text is checked against it."""
    holder = slot[0]
    start, end = holder[slot[1]], holder[slot[2]]
    if type(start) is not int or type(end) is not int:
        if not all(type(n) in _NUMBERS and n % 1 == 0 for n in (start, end)):
            raise BadRecord(f"offsets must be whole numbers, not {start!r} and {end!r}")
        start, end = int(start), int(end)
    quoted = holder.get("text") if type(holder) is dict else None
    if type(quoted) is str and not _quotes(quoted, text[start:end]):
        start, end = _from_utf16(text, start), _from_utf16(text, end)
        if not _quotes(quoted, text[start:end]):
            raise BadRecord(f"the span '{quoted[:40]}' has the offsets of '{text[start:end][:40]}'")
    if not 0 <= start <= end <= len(text):
        cause = f"the span from {start} to {end} is not within the {len(text)} characters"
        raise BadRecord(f"{cause} of the text")
    return start, end, _label_of(holder)


def may_have_stale_keys(json_text: str) -> bool:
    """Tell from the text of some records whether `drop_stale` could change any of them."""
    return any(f'"{key}"' in json_text for key in (*_STALE_KEYS, "head_span"))


def translate_record(
    record: Any, slots: list[Slot], spans: Sequence[Edges | None], target: SentenceBatch, line: int
) -> None:
    """Change a record into that of the translation `target[line]`. A span that was lost is None."""
    text, lost_ids, tokenized = target.texts[line], [], None
    if type(record) is dict and type(record.get("tokens")) is list:
        tokenized = _cut_at_spans(target[line], spans)
        record["tokens"] = _tokens_like(record["tokens"], tokenized)
    for (holder, start, end, item, items), span in zip(slots, spans, strict=True):
        if span is None:
            items[:] = [other for other in items if other is not item]
            lost_ids += [item["id"]] if type(item) is dict and "id" in item else []
            continue
        holder[start], holder[end] = span
        if type(holder) is dict:
            for key in holder.keys() & _QUOTING_KEYS:
                holder[key] = text[span[0] : span[1]]
            for key, edge in ("token_start", span[0] + 1), ("token_end", span[1]):
                if key in holder:
                    tokenized = tokenized or _cut_at_spans(target[line], spans)
                    holder[key] = bisect_left(tokenized.starts, edge) - 1
    if lost_ids:
        drop_stale(record, lost_ids)
    holder, key = _text_place(record)
    holder[key] = text


def new_record(tool: str, target: TokenizedSentence, spans: Sequence[CharacterSpan]) -> Any:
    """Make a record as `spacy`, `doccano` or `label-studio` imports it."""
    text = target.text
    if tool == "doccano":
        return {"text": text, "label": [list(span) for span in spans]}
    if tool == "spacy":
        # `Doc.from_json` needs tokens, and each span must lie on their edges.
        tokens = _tokens_like([], _cut_at_spans(target, [span[:2] for span in spans]))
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


def _text_place(record: Any) -> tuple[Any, Any]:
    if type(record) is list and record and type(record[0]) is str:
        return record, 0
    if type(record) is dict:
        for key in _TEXT_KEYS:
            if type(record.get(key)) is str:
                return record, key
        if type(data := record.get("data")) is dict:  # Label Studio's users name the field.
            texts = [key for key, value in data.items() if type(value) is str]
            return (data, texts[0]) if len(texts) == 1 else _text_place(data)
    raise BadRecord('found no text. Put it under the key "text"')


def _is_triple(value: list[Any]) -> bool:
    has_offsets = len(value) >= 3 and type(value[0]) in _NUMBERS and type(value[1]) in _NUMBERS
    return has_offsets and (type(value[2]) is str or (len(value) == 3 and type(value[2]) is int))


def _label_of(holder: Any) -> str:
    if type(holder) is list:
        return str(holder[2])
    for key in _LABEL_KEYS:
        if (label := holder.get(key)) not in (None, []):
            return str(label[0] if type(label) is list else label)
    return "SPAN"


def _quotes(quoted: str, text: str) -> bool:
    """Label Studio writes a line break in a quotation as a backslash and an n."""
    return quoted.split() == text.split() or quoted.replace("\\n", " ").split() == text.split()


def _from_utf16(text: str, units: int) -> int:
    """Tools that run in a browser may count an emoji as two characters."""
    return sum(end <= units for end in accumulate(1 + (letter > "\uffff") for letter in text))


def _cut_at_spans(target: TokenizedSentence, spans: Sequence[Edges | None]) -> TokenizedSentence:
    """A span that leaves out a clitic makes two tokens of its first word."""
    inner_starts = {span[0] for span in spans if span} - set(target.starts)
    if not inner_starts:
        return target
    starts = sorted({*target.starts, *inner_starts})
    ends = sorted({*map(target.end, range(len(target.tokens))), *inner_starts})
    tokens = [target.text[a:b] for a, b in zip(starts, ends, strict=True)]
    return TokenizedSentence(target.text, tokens, starts)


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


def drop_stale(record: Any, lost_ids: Sequence[Any] = ()) -> None:
    """Drop what describes the source's text. Relations go with the lost spans that they join."""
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


def _joins_any(item: Any, ids: Sequence[Any]) -> bool:
    return isinstance(item, dict) and any(
        key in item and item[key] in ids for key in ("from_id", "to_id")
    )
