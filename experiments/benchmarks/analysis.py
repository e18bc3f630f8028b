"""Measure the segmenter and the analysers.

    python -m experiments.benchmarks.analysis DATA [--dev] [--folds WORK]

DATA is the folder of public data. `--dev` scores the sets on which settings were chosen. `--folds`
adds ten-fold cross-validation on Arabic PUD, with the files that build_analysis_models.py left in
WORK; it retrains the segmenter and the analyser ten times.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.analysis import UPOS, Analysis, Analyzer, NameClass, analyze
from aligner.analysis.conllu_reader import best_matches, name_class_of
from aligner.analysis.training import TrainingFiles, train_analyzer
from bitext import arabic
from bitext.segmenter import Kind, segment_tokens
from bitext.segmenter.clitics import load_clitics
from bitext.segmenter.training import train_segmenter
from bitext.segmenter.treebank import TreebankToken, read_treebank
from bitext.text.lines import read_lines
from bitext.text.segmented import segment_text
from bitext.text.vocabulary import TokenizedText

Sentences = list[list[TreebankToken]]


def spelling_key(text: str) -> str:
    return arabic.fold(arabic.clean(text)).replace("`", "")


def padt_words(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each written word and its pieces. The file does not say how many pieces follow a word."""
    for line in read_lines(path):
        forms, tags = (column.split(" ") for column in line.split("\t"))
        at = 0
        while at < len(forms):
            word, count = forms[at], 0
            if tags[at] == "_":
                options = [n for n in range(2, 6) if "_" not in tags[at + 1 : at + 1 + n]] or [1]
                spelled = {n: spelling_key("".join(forms[at + 1 : at + 1 + n])) for n in options}
                count = min(
                    options, key=lambda n: Levenshtein.distance(spelling_key(word), spelled[n])
                )
            yield word, forms[at + 1 : at + 1 + count] or [word]
            at += 1 + count


def segmentation(path: Path) -> dict[str, float]:
    words = [word for word in padt_words(path) if arabic.has_arabic(word[0])]
    segments = segment_tokens([word for word, _ in words])
    right = []
    for number, (_, pieces) in enumerate(words):
        forms, kinds = segments.forms_of(number), segments.kind[segments.bounds[number] :]
        found = "".join(
            f + " " * int(k != Kind.ARTICLE) for f, k in zip(forms, kinds, strict=False)
        )
        right.append(spelling_key(found).split() == list(map(spelling_key, pieces)))
    is_cut = np.array([len(pieces) > 1 for _, pieces in words])
    return {
        "Arabic words": np.mean(right),
        "words with clitics": np.mean(np.array(right)[is_cut]),
        "if nothing is cut": 1 - is_cut.mean(),
    }


def rows_by_token(analysis: Analysis, line: int) -> dict[int, list[int]]:
    """The rows of each token of a line, less articles."""
    rows = range(analysis.bounds[line], analysis.bounds[line + 1])
    rows = [row for row in rows if analysis.kind[row] != Kind.ARTICLE]
    return {token: list(run) for token, run in groupby(rows, analysis.token.__getitem__)}


def compare(sentences: Sentences, analyzer: Analyzer) -> Iterator[tuple[str, ...]]:
    """For each gold word, from raw text: its form, tag and lemma, and the tag and lemma found.

    A word is judged by the segment that it overlaps most.
    """
    found = analyzer.analyze([" ".join(token.text for token in tokens) for tokens in sentences])
    for line, tokens in enumerate(sentences):
        rows_of = rows_by_token(found, line)
        for place, token in enumerate(tokens):
            rows = rows_of.get(place, [])
            forms = [found.forms[found.form_ids[row]] for row in rows]
            matches = best_matches([word.form for word in token.words], forms)
            for word, match in zip(token.words, matches, strict=True):
                guess = ("", "")
                if rows:
                    row = rows[match]
                    guess = UPOS[found.tags[row]], found.lemmas[found.lemma_ids[row]]
                yield word.form, word.tag, word.lemma, *guess


def accuracies(words: list[tuple[str, ...]]) -> dict[str, float]:
    lemmatized = [word for word in words if word[2] != "_"]
    content = [word for word in lemmatized if word[1] in ("NOUN", "VERB", "ADJ")]
    return {
        "tags": np.mean([word[1] == word[3] for word in words]),
        "lemmas": np.mean([spelling_key(word[2]) == spelling_key(word[4]) for word in lemmatized]),
        "lemmas of nouns, verbs, adjectives": np.mean(
            [spelling_key(w[2]) == spelling_key(w[4]) for w in content]
        ),
    }


def padt_as_written(path: Path) -> Sentences:
    """The 2016 file has vowelled pieces and no raw text, so its clitics are put back on."""
    clitics = load_clitics()
    rules = clitics.rules
    proclitics = {*rules["conjunctions"], *rules["prepositions"], rules["future"]}
    sentences = []
    for sentence in read_treebank(path):
        groups, is_open = [], False
        for word in (word for token in sentence for word in token.words):
            form = arabic.clean(word.form) or word.form
            is_suffix = (
                word.tag == "PRON" and form in rules["pronouns"] and "Nom" not in word.features
            )
            if not (groups and (is_open or is_suffix)):
                groups.append([])
            groups[-1].append(word._replace(form=form))
            is_open = form in proclitics and word.tag in ("CONJ", "ADP", "AUX", "PART")
        tokens = []
        for words in groups:
            forms = [word.form for word in words]
            pronoun = forms.pop() if len(forms) > 1 and forms[-1] in rules["pronouns"] else ""
            *before, stem = forms
            if before[-1:] == ["ل"] and stem.startswith(rules["article"]):
                before, stem = [*before, rules["article"]], stem.removeprefix(rules["article"])
            tokens.append(TreebankToken(clitics.attach(before, stem, pronoun), words))
        sentences.append(tokens)
    return sentences


def name_detection(path: Path, second_half: bool, analyzer: Analyzer) -> dict[str, float]:
    """On half of ANERcorp, cut into sentences at full stops. MISC counts as no name."""
    rows = [row for row in map(str.split, read_lines(path)) if len(row) == 2]
    rows = rows[len(rows) // 2 :] if second_half else rows[: len(rows) // 2]
    lines = " ".join(token + "\n" * (token == ".") for token, _ in rows).split("\n")
    analysis = analyzer.analyze(lines)
    found = []
    for line, text in enumerate(lines):
        rows_of = rows_by_token(analysis, line)
        for place in range(len(text.split())):
            stems = [row for row in rows_of.get(place, []) if analysis.kind[row] == Kind.WORD]
            found.append(max(analysis.name_class[stems], default=0))
    found, gold = np.array(found), np.array([name_class_of(label) for _, label in rows])

    def f_score(ours: set, theirs: set) -> float:
        return 2 * len(ours & theirs) / (len(ours) + len(theirs))

    def tokens(is_name: np.ndarray) -> set:
        return set(is_name.nonzero()[0])

    def spans(classes: np.ndarray, opens: np.ndarray) -> set:
        starts = (opens | (np.diff(classes, prepend=-1) != 0)).nonzero()[0]
        ends = [*starts[1:], len(classes)]
        return {(a, b, classes[a]) for a, b in zip(starts, ends, strict=True) if classes[a]}

    first_rows = (analysis.kind == Kind.CONJUNCTION) & (analysis.start == 0)
    text = TokenizedText.from_lines(lines)
    running = text.bounds[:-1].repeat(np.diff(analysis.bounds)) + analysis.token
    after_conjunction = np.isin(np.arange(len(rows)), running[first_rows])
    begins = np.array([label.startswith("B") for _, label in rows])
    return {
        "name tokens, precision": np.mean(gold[found > 0] > 0),
        "recall": np.mean(found[gold > 0] > 0),
        "F": f_score(tokens(found > 0), tokens(gold > 0)),
        **{
            f"F for {name.name.lower()}": f_score(tokens(found == name), tokens(gold == name))
            for name in list(NameClass)[1:]
        },
        "F for whole names with their class": f_score(
            spans(found, after_conjunction), spans(gold, begins)
        ),
    }


def ten_fold(data: Path, work: Path) -> dict[str, float]:
    path = data / "treebanks/ar-pud.conllu.gz"
    blocks = "\n".join(read_lines(path)).strip().split("\n\n")
    sentences, lexicons = list(read_treebank(path)), sorted(data.glob("lexicons/*.tsv.gz"))
    files = TrainingFiles(
        path,
        lexicons,
        work / "persons.ar",
        work / "places.ar",
        text=work / "text.ar",
        translation=work / "text.en",
        links=work / "text.links",
    )
    words, size = [], len(blocks) // 10
    for first in range(0, len(blocks), size):
        rest = "\n\n".join(blocks[:first] + blocks[first + size :]).split("\n")
        segmenter = train_segmenter(
            [rest], [work / "romanized.tsv"], lexicons, [files.persons, files.places], [files.text]
        )
        with patch("bitext.segmenter.segmenter._opened", return_value=segmenter):
            analyzer = train_analyzer(replace(files, treebank=rest))
            words += compare(sentences[first : first + size], analyzer)
    return accuracies(words)


def cpu_seconds(job: Callable[[], object], repeats: int) -> float:
    started = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - started) / repeats


def speed(data: Path, language: str) -> str:
    text = TokenizedText.from_lines(read_lines(data / f"en-ar/train.{language}.gz"))
    sentences = list(read_lines(data / f"gold/news-dev.{language}"))
    analyze(sentences)
    segmented = segment_text(text)
    tracemalloc.start()
    analyze(segmented)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    one = cpu_seconds(lambda: [analyze([line]) for line in sentences], 3) / len(sentences)
    return (
        f"{len(text.types):,} types segmented in "
        f"{cpu_seconds(lambda: segment_tokens(text.types), 3):.2f} s; "
        f"{len(segmented.rows):,} segments analysed in "
        f"{cpu_seconds(lambda: analyze(segmented), 3):.2f} s and {peak / 1e6:.0f} MB; "
        f"one news sentence in {1000 * one:.2f} ms"
    )


def show(title: str, shares: dict[str, float]) -> None:
    print(f"{title}:", "; ".join(f"{name} {100 * x:.1f}" for name, x in shares.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--folds", type=Path, metavar="WORK")
    options = parser.parse_args()
    treebanks, part = options.data / "treebanks", "dev" if options.dev else "test"
    english, arabic_analyzer = Analyzer.of("en"), Analyzer.of("ar")

    show(f"Segmentation, PADT {part}", segmentation(treebanks / f"ar-padt-{part}.tsv.gz"))
    sentences = list(read_treebank(treebanks / f"en-ewt-{part}.conllu.gz"))
    show(f"English, EWT {part}", accuracies(list(compare(sentences, english))))
    if not options.dev:
        sentences = padt_as_written(treebanks / "ar-padt-2016-test.conllu.gz")
        shares = accuracies(list(compare(sentences, arabic_analyzer)))
        del shares["tags"]  # PADT uses the tags differently: a person is X.
        show("Arabic, PADT 2016 test", shares)
    names = name_detection(treebanks / "ar-anercorp.bio.gz", not options.dev, arabic_analyzer)
    show(f"Names, {'first' if options.dev else 'second'} half of ANERcorp", names)
    if options.folds:
        show("Arabic, ten-fold on PUD", ten_fold(options.data, options.folds))
    for language in "ar", "en":
        print(f"CPU time, {language}: {speed(options.data, language)}")


if __name__ == "__main__":
    main()
