"""The result of cleaning a corpus."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, starmap
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from aligner.sentences.cleaning.parts import SET_SHIFT, SWAPPED_BIT, VERDICT_BITS, Part
from aligner.sentences.cleaning.verdicts import Verdict
from bitext.errors import UserError
from bitext.formats.input_files import PairBlock
from bitext.formats.pair_writer import write_pairs
from bitext.formats.registry import TABLE_FORMATS, output_format
from bitext.formats.table_writer import write_table
from bitext.languages import Language
from bitext.languages.language import UNDETERMINED
from bitext.storage.output import open_output
from bitext.text.lines import PathLike

Subset = Literal["train", "test", "tune"]
SUBSETS: tuple[Subset, ...] = ("train", "test", "tune")
FORMATS = (*TABLE_FORMATS, "text", "verdicts")
DROPPED_FORMATS = ("tsv", "csv", "xlsx", "jsonl")

_OUTCOMES = range(len(SUBSETS) << SET_SHIFT)
_PAIRS_IN_A_BLOCK = 4_096


class DroppedPair(NamedTuple):
    """A pair as it was given, with its place in the input from 1."""

    source: str
    target: str
    reason: str
    number: int


class CleanedText:
    """What became of each pair. Iterating gives the kept `(source, target)` that no set holds out.

    A large corpus lies in a temporary folder until the result is closed, leaves a `with` block or
    is no longer used.

    Attributes:
        languages: Those of the source and the target.
    """

    def __init__(
        self,
        parts: Sequence[Part],
        languages: tuple[Language, Language],
        release: Callable[[], object],
        language_codes: Sequence[str] | None = None,
    ) -> None:
        self.languages, self._parts, self._codes = languages, parts, language_codes
        self._release = weakref.finalize(self, release)
        self._tally = sum(np.bincount(p.outcomes(), minlength=len(_OUTCOMES)) for p in parts)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return self.pairs()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<CleanedText: {self.summary()}>"

    def close(self) -> None:
        """Remove any temporary files. The counts can still be read afterwards."""
        self._release()

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many input pairs got each verdict: `keep`, and every reason."""
        by_verdict = np.reshape(self._tally, (-1, VERDICT_BITS + 1)).sum(axis=0)
        return {verdict.label: int(by_verdict[verdict]) for verdict in Verdict}

    @property
    def swapped(self) -> int:
        """How many of the kept pairs were turned round."""
        return int(np.reshape(self._tally, (-1, 2 * SWAPPED_BIT))[:, SWAPPED_BIT].sum())

    def summary(self) -> str:
        """The counts in a sentence."""
        (_, kept), *reasons = self.counts.items()
        text = f"kept {kept:,} of {sum(self.counts.values()):,} pairs"
        text += f" ({self.swapped:,} of them turned round)" * bool(self.swapped)
        dropped = [f"{n:,} {reason}" for reason, n in sorted(reasons, key=lambda r: -r[1]) if n]
        return text + f"; dropped {', '.join(dropped)}" * bool(dropped)

    def pairs(self, subset: Subset = "train") -> Iterator[tuple[str, str]]:
        """The kept pairs as they were written, in their order, with swapped ones turned round.

        Args:
            subset: `test` or `tune` for a held-out set, or `train` for all the rest.
        """
        return chain.from_iterable(starmap(zip, self._blocks(subset)))

    def verdicts(self) -> Iterator[str]:
        """For each input pair, `keep` or its reason.

        After `keep` and a tab may come `swapped`, and `test` or `tune`.
        """
        labels = [_label(outcome) for outcome in _OUTCOMES]
        for part in self._open_parts():
            yield from map(labels.__getitem__, part.outcomes().tolist())

    def dropped(self) -> Iterator[DroppedPair]:
        """The dropped pairs in their order, each with its reason."""
        for part in self._open_parts():
            lines, verdicts = part.lines(), part.outcomes() & VERDICT_BITS
            places = np.flatnonzero(verdicts).tolist()
            for place, (source, target) in zip(places, lines.pairs_at(places), strict=True):
                reason = Verdict(verdicts[place]).label
                yield DroppedPair(source, target, reason, lines.first_line + place + 1)

    def write(
        self,
        path: PathLike | None = None,
        target_path: PathLike | None = None,
        *,
        style: str | None = None,
        subset: Subset = "train",
        language_codes: Sequence[str] | None = None,
    ) -> None:
        """Write the kept pairs, or the verdicts.

        Args:
            path: The file, or None for standard output.
            target_path: If given, this file gets the target lines and `path` the source lines.
            style: One of `FORMATS`. The default is what the suffix names, or else `tsv`. `text`
                has ` ||| ` between the sides.
            subset: As for `pairs`.
            language_codes: The two codes that TMX states, if not those of `languages`.
        """
        style = None if target_path is not None else output_format(path, FORMATS, style)
        if style == "verdicts":
            with open_output(path) as file:
                file.writelines(f"{verdict}\n" for verdict in self.verdicts())
            return
        codes = [language.code for language in self.languages]
        is_known = UNDETERMINED not in codes and codes[0] != codes[1]
        stated = language_codes or self._codes or (codes if is_known else None)
        write_pairs(self._blocks(subset), path, target_path, stated, style)

    def write_dropped(self, path: PathLike) -> None:
        """Write a table of the dropped pairs, with the headings of `DroppedPair`.

        Args:
            path: The file. Its suffix may name any of `DROPPED_FORMATS`; the default is `tsv`.
        """
        write_table(path, DroppedPair._fields, self.dropped(), output_format(path, DROPPED_FORMATS))

    def _open_parts(self) -> Iterator[Part]:
        """This keeps the result, and so its files, alive for as long as it is being read."""
        if not self._release.alive:
            raise UserError("this result of clean has been closed")
        yield from self._parts

    def _blocks(self, subset: Subset) -> Iterator[PairBlock]:
        if subset not in SUBSETS:
            raise UserError(f"subset must be one of {', '.join(SUBSETS)}")
        for part in self._open_parts():
            lines, outcomes = part.lines(), part.outcomes()
            is_wanted = outcomes | SWAPPED_BIT == SUBSETS.index(subset) << SET_SHIFT | SWAPPED_BIT
            for first in range(0, len(outcomes), _PAIRS_IN_A_BLOCK):
                block = slice(first, first + _PAIRS_IN_A_BLOCK)
                source, target = (
                    _decoded(side, bounds[first : block.stop + 1], is_wanted[block])
                    for side, bounds in zip(lines.sides, lines.bounds, strict=True)
                )
                for n in np.flatnonzero(outcomes[block][is_wanted[block]] & SWAPPED_BIT).tolist():
                    source[n], target[n] = target[n], source[n]
                if source:
                    yield source, target


def _decoded(text: bytes, bounds: NDArray[np.int64], is_wanted: NDArray[np.bool_]) -> list[str]:
    lines = text[bounds[0] : bounds[-1]].decode("utf-8", "surrogatepass").split("\n")
    return list(compress(lines, is_wanted.tolist()))


def _label(outcome: int) -> str:
    if outcome & VERDICT_BITS:
        return Verdict(min(outcome & VERDICT_BITS, max(Verdict))).label
    subset = SUBSETS[outcome >> SET_SHIFT]
    return "keep" + "\tswapped" * bool(outcome & SWAPPED_BIT) + f"\t{subset}" * (subset != "train")
