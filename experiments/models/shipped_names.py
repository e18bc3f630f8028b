"""Make the files that the shipped transliterators and their twins are trained and measured on.

    python -m experiments.models.shipped_names DATA EXTRA OUT

OUT/shipped has every name whose licence allows a shipped model. OUT/twin lacks each pair whose
Arabic is, or has as a word or a stem, a form of Wikidata's dev or test set or a held-out native
name. The figures in the docs come from models of OUT/twin.

`names/sources.py` lists the downloads in EXTRA. The automaton and its twin are then trained by

    smt-suite translit-train OUT/shipped/pairs.tsv --frequencies OUT/shipped/frequencies.tsv \\
        -o fsa_translit/data/model --overwrite
    smt-suite translit-train OUT/twin/pairs.tsv --frequencies OUT/twin/frequencies.tsv -o twin

The installed aligner and automaton sift some sources, so a rebuild may differ in a few entries.
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bitext.storage.output import open_output
from experiments.common import table
from experiments.models.names import sources
from experiments.models.names.collection import Collection
from experiments.models.names.held_out import WRITING, Ban, held_out_names
from fsa_translit import AutomatonModel, NamePair
from fsa_translit.automaton.search import likely_origins

CENSUS_PEOPLE_PER_PERCENT = 1000
LONGEST_RARE_NAME = 11
RARE_WORD_ZIPF, MOST_FOR_A_NEW_WORD = 3.7, 10
NAME_LIKE = re.compile("[a-z]{5,12}")


def frequencies(collection: Collection) -> Counter[str]:
    """Latin names with no Arabic beside them: Wikidata's, the US census's, and English text's."""
    names = sources.personal_names(collection.extra)
    counts = Counter(name for name in names if len(name) <= LONGEST_RARE_NAME)
    for name, percent in table(collection.names / "us-census.tsv.gz"):
        counts[name] += max(1, round(float(percent) * CENSUS_PEOPLE_PER_PERCENT))
    english = sources.english_frequencies(collection.extra)
    words = [w for w, zipf in english.items() if zipf < RARE_WORD_ZIPF and NAME_LIKE.fullmatch(w)]
    # There is no room for all English words, so a new one must look like an Arab name.
    origins, coded = AutomatonModel.load().origins, WRITING.alphabet.encode(words)
    for word, is_native in zip(words, likely_origins(origins, coded, "latin", 0)[-1], strict=True):
        count = round(10 ** (english[word] - 1))
        if word in counts:
            counts[word] += count
        elif is_native:
            counts[word] = min(1 + count, MOST_FOR_A_NEW_WORD)
    return counts


def write_pairs(path: Path, pairs: Iterable[NamePair]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_output(path) as file:
        file.write("latin\tarabic\tcount\torigin\tclass\n")
        for latin, arabic, weight, native, name_class in pairs:
            origin = "native" if native else "foreign"
            file.write(f"{latin}\t{arabic}\t{weight:g}\t{origin}\t{name_class}\n")


def write_files(collection: Collection, out: Path) -> None:
    held_out = held_out_names(collection.names)
    dev, test = (sources.wikidata_words(collection.names, part) for part in ("dev", "test"))
    ban = Ban([*dev, *test, *(pair for pairs in held_out.values() for pair in pairs)])
    held_out["dev"] = [*dev, *held_out["people-dev"], *held_out["places-dev"]]
    # A word that is also a pair must not be listed, or the reranker would take it for evidence.
    paired = {pair.arabic.removeprefix("ال") for pair in sources.library_names(collection.names)}
    words = [
        pair
        for pair in sources.library_stems(collection.names)
        if pair.arabic.removeprefix("ال") not in paired
    ]
    names = frequencies(collection)
    for kind in ("twin", "shipped"):
        # Many villages and families are named by an ordinary word, whose vowels libraries give.
        counts = names + Counter({p.latin for p in words if kind == "shipped" or ban.allows(p)})
        tables = {
            f"by-source/{source}": pairs if kind == "shipped" else list(filter(ban.allows, pairs))
            for source, pairs in collection.by_source(with_test_sets=kind == "shipped").items()
        }
        tables["pairs"] = [pair for pairs in tables.values() for pair in pairs]
        for name, pairs in (tables | held_out).items():
            write_pairs(out / kind / f"{name}.tsv", pairs)
        with open_output(out / kind / "frequencies.tsv") as file:
            file.writelines(f"{name}\t{count}\n" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    data, extra, out = sources.folders_given(__doc__)
    write_files(Collection(data, extra), out)
