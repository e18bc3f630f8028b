"""A user's program, which `.ci/check-wheel` type-checks and runs against the installed wheel."""

from tempfile import TemporaryDirectory
from typing import assert_type

import smt

ENGLISH = ["Omar visited Baghdad.", "Samir visited Paris."]
ARABIC = ["زار عمر بغداد.", "زار سمير باريس."]


def progress(step: str, done: int, total: int) -> None:
    assert step


def right(folder: str) -> None:
    alignment = smt.align(ENGLISH, ARABIC, threshold=0.5, memory="2G", progress=progress)
    assert_type(alignment.links[0], list[tuple[int, int]])
    assert_type(alignment[0][0].probability, float)
    assert_type(smt.score(alignment.links, ["0-1 1-0", "0-1 1-0"]).aer, float)
    parts = smt.WordAligner().align_parts(ENGLISH, ARABIC, then=len, temp_dir=folder)
    assert assert_type(next(parts), int) == 2
    assert_type(next(smt.mine_lexicon(ENGLISH, ARABIC, surface=True)).weight, float)
    assert_type(smt.mine_names(ENGLISH, ARABIC)[0].arabic, str)
    assert_type(smt.project(["Omar B-PER"], ["عمر"], progress=progress).labels, list[list[str]])

    smt.train_transliterator(["Omar\tعمر"], f"{folder}/names", progress=progress)
    speller = smt.load_transliterator(model=f"{folder}/names")
    assert_type(speller.transliterate(["عمر"], progress=progress)[0][0].text, str)

    smt.moses_train(ENGLISH, ARABIC, f"{folder}/model", order=3, threads=1, progress=progress)
    output = smt.Translator(f"{folder}/model").translate(ENGLISH, progress=progress)
    assert assert_type(output, list[str]) == ARABIC
    comparison = smt.bootstrap(ARABIC, {"copy": ENGLISH, "ours": output}, progress=progress)
    assert_type(comparison.metrics[0].systems[1].score, float)


def wrong() -> None:
    """`mypy --strict` fails on an `ignore` that is not needed."""
    smt.allign(ENGLISH, ARABIC)  # type: ignore[attr-defined]
    smt.align(ENGLISH, ARABIC, treshold=0.5)  # type: ignore[call-arg]
    smt.project(ENGLISH, ARABIC, method=1)  # type: ignore[arg-type]
    smt.moses_train(ENGLISH, ARABIC, "model", order="3")  # type: ignore[arg-type]
    smt.Translator("model", threads="2")  # type: ignore[arg-type]


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        right(temporary)
