"""What both miners give: a table of names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aligner.analysis import NameClass

HEADER = ("latin", "arabic", "class", "count", "score")


class MinedName(NamedTuple):
    """`name_class` is person, location, organisation or other. `score` is from 0 to 1."""

    latin: str
    arabic: str
    name_class: str
    occurrences: int
    score: float


class CasesAndClasses:
    """How each name is written and classed, whatever its case."""

    def __init__(self) -> None:
        self._cases: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._classes: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))

    def add(self, latin: str, name_class: int, count: int) -> None:
        self._cases[latin.lower()][latin] += count
        self._classes[latin.lower()][name_class] += count

    def row(self, latin: str, arabic: str, count: int, score: float) -> MinedName:
        """Give the name its commonest class, and its commonest spelling in mixed case if any."""
        cases, classes = self._cases[latin.lower()], self._classes[latin.lower()]
        written = max(cases, key=lambda s: (not s.islower(), not s.isupper(), cases[s], s))
        usual = max(classes, key=lambda c: (c != NameClass.NONE, classes[c], -c))
        name_class = NameClass(usual).name.lower() if usual else "other"
        return MinedName(written, arabic, name_class, count, round(score, 4))


def best_first(names: Iterable[MinedName]) -> list[MinedName]:
    return sorted(names, key=lambda name: (-name.score, -name.occurrences, name))


def name_rows(names: Iterable[MinedName]) -> Iterator[tuple[str, ...]]:
    """Yield the cells that go under `HEADER`."""
    for latin, arabic, name_class, count, score in names:
        yield latin, arabic, name_class, str(count), f"{score:.4f}"
