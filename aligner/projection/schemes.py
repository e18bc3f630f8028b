"""The ways in which labels mark spans."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.projection.sentences import Flags, per_token
from aligner.projection.splicing import Ints
from bitext.text.vocabulary import TokenizedText, bounds_of, expand_ranges, number_strings

OUTSIDE = "O"
SCHEMES = ("bio", "iob1", "bioes", "bilou", "io", "tags", "markup")

_SAMPLE_SENTENCES = 3_000
_PREFIXED = re.compile(r"([BIESLU])(?:([-_])(.+))?", re.IGNORECASE)
_LAST_AND_ONLY = {"bioes": ("E", "S"), "bilou": ("L", "U")}


class LabelledSpans(NamedTuple):
    """Spans in order. Span n is the running tokens `first[n]:end[n]`, of class `kinds[kind[n]]`."""

    first: Ints
    end: Ints
    kind: Ints
    kinds: list[str]  # Each has the hyphen before it, in schemes that have prefixes.


def is_outside(label: str) -> bool:
    return label in ("O", "o", "0", "_", "-")


def fits_prefixes(label: str) -> bool:
    return is_outside(label) or _PREFIXED.fullmatch(label) is not None


def detect_scheme(batches: Iterable[TokenizedText]) -> str:
    """Tell the scheme from the labels of the first few thousand sentences that have any.

    `io` has bare classes and mostly O. `tags` has no spans: each token is labelled by itself.
    """
    counts, openings, marked_sentences = Counter[str](), Counter[str](), 0
    for labels in batches:
        counts += _counted(labels.types, labels.ids)
        openings += _counted(labels.types, labels.ids[spans_of(labels, "bio").first])
        marks = bounds_of(~per_token(labels, is_outside, bool))[labels.bounds]
        marked_sentences += int(np.count_nonzero(np.diff(marks)))
        if marked_sentences >= _SAMPLE_SENTENCES:
            break
    marked = Counter({label: n for label, n in counts.items() if not is_outside(label)})
    prefixes: Counter[str] = Counter()
    for label, count in marked.items():
        if match := _PREFIXED.fullmatch(label):
            prefixes[match[1].upper()] += count
    if 2 * prefixes.total() <= marked.total():
        return "io" if counts[OUTSIDE] >= max(marked.values(), default=0) else "tags"
    for scheme, letters in _LAST_AND_ONLY.items():
        if any(prefixes[letter] for letter in letters):
            return scheme
    opened_inside = sum(count for label, count in openings.items() if label[0] in "Ii")
    return "iob1" if 2 * opened_inside > openings.total() else "bio"


def spans_of(labels: TokenizedText, scheme: str) -> LabelledSpans:
    """Read spans as conlleval does: an I that continues nothing opens a span."""
    has_prefixes = scheme != "io"

    def has_prefix(letters: str) -> Flags:
        return per_token(labels, lambda label: label[0] in letters or not has_prefixes, bool)

    kinds, kind = number_strings(label[has_prefixes:] for label in labels.types)
    kind, inside = kind[labels.ids], ~per_token(labels, is_outside, bool)
    continues = np.zeros(len(kind) + 1, bool)
    continues[1:-1] = has_prefix("BIbi")[:-1] & has_prefix("IELiel")[1:] & (kind[1:] == kind[:-1])
    continues[labels.bounds] = False
    first, last = (np.flatnonzero(inside & ~joins) for joins in (continues[:-1], continues[1:]))
    return LabelledSpans(first, last + 1, kind[first], kinds)


def labels_of(spans: LabelledSpans, bounds: NDArray[np.int64], scheme: str) -> TokenizedText:
    """Write spans as a label for each token of the sentences that have these bounds."""
    prefixes = ["B", "I", *_LAST_AND_ONLY.get(scheme, "IB")]  # First, inner, last and only.
    types = [prefix * (scheme != "io") + kind for kind in spans.kinds for prefix in prefixes]
    first, sizes, label = spans.first, spans.end - spans.first, len(prefixes) * spans.kind
    ids = np.full(bounds[-1], len(types), np.int32)
    ids[expand_ranges(first, sizes)] = label.repeat(sizes) + 1
    ids[spans.end - 1] = label + 2
    ids[first] = label + 3 * (sizes == 1)
    if scheme == "iob1":  # B only parts two spans of one class.
        adjoins = np.append(False, (first[1:] == spans.end[:-1]) & (label[1:] == label[:-1]))
        ids[first] = label + (~adjoins[: len(first)] | np.isin(first, bounds))
    return TokenizedText([*types, OUTSIDE], ids, bounds)


def _counted(types: list[str], ids: Ints) -> Counter[str]:
    return Counter(dict(zip(types, np.bincount(ids).tolist(), strict=False)))
