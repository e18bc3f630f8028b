"""Taking the inline tags off a sentence, and putting them round the words of its translation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from aligner.projection.clitics import own_start
from aligner.projection.linked import LinkedPair
from aligner.projection.placing import Phrase, place_phrases
from aligner.projection.records import CharacterSpan
from bitext.text.scanner import Kind, Span, find_literals, pair_tags, tag_name


class Element(NamedTuple):
    """A pair of tags round the characters `start:end` of the plain text, or a tag by itself."""

    opening: Span
    closing: str
    start: int
    end: int
    parent: int  # The index of the element that holds it, or -1.


@dataclass(eq=False)
class _Placed(Phrase):
    element: Element | None = None
    start: int = 0
    stop: int = 0


def find_tags(line: str) -> list[Span]:
    """List the tags of a line."""
    return [span for span in find_literals(line) if span.kind is Kind.TAG]


def take_tags_off(line: str) -> tuple[str, list[Element]]:
    """Return a line's plain text, and its elements in the order in which they open."""
    tags = find_tags(line)
    closing_of = dict(pair_tags(tags))
    closings = set(closing_of.values())
    parts, offsets, size, done, last_character = [], [], 0, 0, " "
    for n, tag in enumerate(tags):
        between = line[done : tag.start]
        offsets.append(size + len(between))
        done, last_character = tag.end, between[-1:] or last_character
        # `one<br>two` and `one</li><li>two` are two words, but `<u>S</u>ave` is one.
        next_opens = n + 1 in closing_of and tags[n + 1].start == done
        parts_words = next_opens if n in closings else n not in closing_of
        if parts_words and not last_character.isspace() and line[done : done + 1].strip():
            between, last_character = f"{between} ", " "
        parts.append(between)
        size += len(between)
    elements: list[Element] = []
    holders = [(-1, len(tags))]  # Each open element's index, and that of its closing tag.
    for n, tag in enumerate(tags):
        if n == holders[-1][1]:
            holders.pop()
            continue
        last = closing_of.get(n, n)
        closing = tags[last].text if last > n else ""
        elements.append(Element(tag, closing, offsets[n], offsets[last], holders[-1][0]))
        if closing:
            holders.append((len(elements) - 1, last))
    return "".join([*parts, line[done:]]), elements


class MarkedUp(NamedTuple):
    """A translation with tags, the spans of its paired tags, and how many pairs hold no word."""

    line: str
    spans: list[CharacterSpan]
    emptied: int


def put_tags_on(elements: Sequence[Element], pair: LinkedPair) -> MarkedUp:
    """Put each element into the target once. Not a character of the target is changed.

    Tags that the target has already are not added again.
    """
    source, target = pair.source, pair.target
    if not elements or (source.tokens and not target.tokens):  # An empty translation stays empty.
        return MarkedUp(target.text, [], 0)
    own = find_tags(target.text)
    present = Counter(tag.text for tag in own)
    root = _Placed(0, len(source.tokens), stop=len(target.text))
    phrases: list[_Placed] = []
    for element in elements:
        holder = root if element.parent < 0 else phrases[element.parent]
        present[element.opening.text] -= 1
        if present[element.opening.text] >= 0 or _is_translated(element, target.text):
            phrases.append(holder)
            continue
        first, end = source.tokens_within(element.start, element.end)
        # Where tags cut a word, each would claim the whole of it.
        first = max(first, holder.children[-1].end if holder.children else holder.first)
        first = min(first, holder.end)
        phrases.append(_Placed(first, min(max(first, end), holder.end), element=element))
        holder.children.append(phrases[-1])
    place_phrases(root.children, pair, keep_unlinked=True)
    pieces = list(_in_order(root, pair))
    edges = pairwise([0, *(offset for offset, _ in pieces)])
    line = "".join(target.text[a:b] + tag for (a, b), (_, tag) in zip(edges, pieces, strict=True))
    line += target.text[pieces[-1][0] if pieces else 0 :]
    paired = [it for it in dict.fromkeys(phrases) if it.element and it.element.closing]
    if own and len(pair_tags(find_tags(line))) != len(pair_tags(own)) + len(paired):
        return MarkedUp(target.text, [], len(paired))  # Ours would cross the translator's.
    spans = [
        CharacterSpan(it.start, it.stop, tag_name(it.element.opening))
        for it in paired
        if it.element and it.start < it.stop
    ]
    return MarkedUp(line, spans, sum(it.first < it.end and it.start == it.stop for it in paired))


def _is_translated(element: Element, target: str) -> bool:
    """Words in angle brackets, such as `<no name>`, look like a tag that is never closed."""
    is_unclosed = element.opening.form == "opening" and not element.closing
    return is_unclosed and "<" in target and not find_tags(target)


def _in_order(root: _Placed, pair: LinkedPair) -> Iterator[tuple[int, str]]:
    """Yield each tag with its offset in the target, from left to right."""
    waiting: list[_Placed | tuple[int, str]] = [root]
    done = 0
    while waiting:
        phrase = waiting.pop()
        if isinstance(phrase, tuple):
            yield (done := max(done, phrase[0])), phrase[1]
            continue
        if phrase.element:
            yield (done := max(done, phrase.start)), phrase.element.opening.text
            waiting.append((phrase.stop, phrase.element.closing))
        children = [child for child in phrase.children if isinstance(child, _Placed)]
        for child in children:
            _set_offsets(child, phrase, pair)
        waiting += sorted(children, key=lambda child: child.place or ())[::-1]


def _set_offsets(phrase: _Placed, parent: _Placed, pair: LinkedPair) -> None:
    assert phrase.place is not None and phrase.element is not None
    (first, end), element = phrase.place, phrase.element
    source, target = pair.source, pair.target
    if first < end:
        start = target.starts[first] + own_start(phrase, pair, only_conjunctions=True)
        stop = target.end(end - 1)
    elif not target.tokens:
        start = stop = 0
    else:
        # It clings to the word before it or to the word after it, as it does in the source.
        follows_space = source.text[element.start - 1 : element.start].isspace()
        opens = first == 0 or (follows_space and first < len(target.tokens))
        start = stop = target.starts[first] if opens else target.end(first - 1)
    phrase.start, phrase.stop = (min(max(at, parent.start), parent.stop) for at in (start, stop))
