"""What holds for every command that reads a file. The sample text is model-written."""

import gzip
import shutil
from pathlib import Path

import pytest

from smt.cli import main
from tests.helpers import ROOT, contents, saved_model

ENGLISH = "Omar saw the book .\nSamir visited the house .\n"
ARABIC = "رأى عمر الكتاب .\nزار سمير البيت .\n"
SIDES = list(zip(ENGLISH.splitlines(), ARABIC.splitlines(), strict=True))
FILES = {
    "en": ENGLISH,
    "ar": ARABIC,
    "other.ar": "رأى عمر البيت .\nزار سمير البيت .\n",
    "links": "0-1 1-0 3-2 4-3\n0-1 1-0 3-2 4-3\n",
    "gold": "0-1 1-0 2?2 3-2\n0-1 1-0 3-2\n",
    "both.csv": "en,ar\n" + "".join(f"{a},{b}\n" for a, b in SIDES),
    "terms.csv": "source,target\nbook,كتاب\nhouse,بيت\n",
    "names.tsv": "omar\tعمر\nsamir\tسمير\n",
    "counts.tsv": "Omar\t5\nسمير\t2\n",
    "labels": "\n".join(
        "".join(f"{word} {'B-PER' if word.istitle() else 'O'}\n" for word in line.split())
        for line, _ in SIDES
    ),
    "list": "عمر\nSamir\n",
    "tagged": "1\tزار\tزار\tVERB\t_\t_\t_\t_\t_\t_\n2\tعمر\tعمر\tPROPN\t_\t_\t_\t_\t_\t_\n\n",
}
# `<` names the file on standard input.
COMMANDS = [
    "align en ar --lexicon terms.csv --gold gold",
    "align both.csv --format jsonl",
    "lexicon en ar --format tbx",
    "glossary en ar --min-count 1 --min-confidence 0 --exclude terms.csv",
    "check-terms en other.ar --glossary terms.csv",
    "mine-names en ar",
    "pairs both.csv",
    "align-sentences en ar",
    "clean en ar",
    "score links gold --text en ar",
    "symmetrize links gold",
    "view en ar links --gold gold --html",
    "project labels ar --links links",
    "analyze ar",
    "translit < list",
    "translit-eval names.tsv",
    "match-names list list",
    "lm train ar --order 2",
    "lm score translation-1/lm.arpa.gz ar",
    "translate translation-1 en",
    "prepare translation-1 ar --target",
    "bootstrap ar other.ar ar --samples 100",
    "bootstrap gold links gold --task alignment --samples 100",
]
TRAINING = [
    "translit-train names.tsv --frequencies counts.tsv",
    "segmenter-train tagged --names list --text ar",
    "analyzer-train tagged --persons list --text ar",
    "moses-train en ar --links links --mono other.ar --lexicon terms.csv --no-tune",
]
SAVED_AS = {
    "utf-8": lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")),
    "windows-1256": lambda text: text.encode("windows-1256"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.fixture
def call(run, write, tmp_path, monkeypatch):
    """Run a command line in a folder that holds `FILES`."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        write(name, text)
    saved_model("translation-1", tmp_path)

    def call(command, *more):
        command, _, piped = command.partition(" < ")
        return run(*command.split(), *more, stdin=Path(piped).read_bytes() if piped else None)

    return call


def inputs_of(command):
    return [word for word in command.partition(" < ")[0].split()[1:] if Path(word).is_file()]


def test_no_command_is_left_out():
    needs_an_extra = {"aligner-train"}
    assert {line.split()[0] for line in COMMANDS + TRAINING} == set(main.commands) - needs_an_extra


@pytest.mark.parametrize("command", COMMANDS + TRAINING)
def test_any_encoding_and_line_end_gives_the_same_result(call, write, command):
    def result(*options):
        folder = ["-o", "model"] * (command in TRAINING)
        done = call(command, *options, *folder)
        assert done.exit_code == 0, done.stderr
        made = contents("model") if folder else done.stdout
        shutil.rmtree("model", ignore_errors=True)
        return made

    assert (expected := result())
    for encoding, save in SAVED_AS.items():
        for name, text in FILES.items():
            write(name, save(text))
        assert result("--encoding", encoding) == expected, encoding


@pytest.mark.parametrize(
    ("encoding", "options"),
    [
        ("utf-16", "--encoding utf-16"),
        ("windows-1256", "--encoding windows-1256 --encoding terms.csv=utf-8"),
        ("windows-1256", "--encoding ./ar=windows-1256"),
    ],
)
def test_utf8_links_and_lexicons_go_beside_other_text(call, write, encoding, options):
    command = "align en ar --lexicon terms.csv --gold gold --format jsonl"
    expected = call(command).stdout
    for name in ("en", "ar"):
        write(name, SAVED_AS[encoding](FILES[name]))
    assert call(f"{command} {options}").stdout == expected


@pytest.mark.parametrize("command", [c for c in COMMANDS if " en ar" in c or "labels ar" in c])
def test_blank_lines_after_the_arabic_alone_change_nothing(call, write, command):
    expected = call(command).stdout
    write("ar", ARABIC + "\n\r\n")
    assert call(command).stdout == expected


def test_blank_lines_after_text_that_faces_conllu_change_nothing(call, write):
    write("ar.conllu", call("analyze ar").stdout)
    expected = call("align en ar.conllu").stdout
    write("en", ENGLISH + "\n")
    assert call("align en ar.conllu").stdout == expected != ""


@pytest.mark.parametrize(
    "command", ["analyze m.tmx", "translate translation-1 m.tmx", "bootstrap m.tmx ar ar"]
)
def test_a_memory_is_not_taken_for_lines_of_one_language(call, write, command):
    write("m.tmx", "<tmx>\n</tmx>\n")
    assert "smt-suite pairs FILE --split" in call(command).stderr


@pytest.mark.parametrize("command", COMMANDS + TRAINING)
def test_bad_bytes_in_any_file_are_named_and_nothing_is_written(call, write, command):
    for name in FILES.keys() & command.split():
        write(name, FILES[name].encode().replace(b"\n", b"\n\xe3", 1))
        before = contents(".")
        result = call(command, "-o", "result")
        assert result.exit_code == 1 and contents(".") == before
        assert (
            "line 2: these bytes are not utf-8" in result.stderr and "--encoding" in result.stderr
        )
        write(name, FILES[name])


@pytest.mark.parametrize("command", COMMANDS + TRAINING)
def test_no_output_replaces_an_input(call, command):
    before, inputs = contents("."), inputs_of(command)
    if "translation-1" in command.split():
        inputs += [f"translation-1/{name}" for name in ("moses.ini", "phrase-table.gz")]
    for name in [*inputs, "translation-1/manifest.json", "translation-1/source/cased.npy"]:
        result = call(command, "-o", f"./{name}", *["--overwrite"] * (command in TRAINING))
        assert result.exit_code == 1 and contents(".") == before, name


@pytest.mark.parametrize("command", [f"{line} -o" for line in TRAINING] + ["align en ar --save"])
def test_a_model_is_replaced_only_when_asked(call, write, command):
    call(command, "model")
    before = contents("model")
    assert "--overwrite" in call(command, "model").stderr
    write("model/notes.txt", "mine")
    assert "notes.txt" in call(command, "model", "--overwrite").stderr
    Path("model/notes.txt").rename("model/.DS_Store")
    assert call(command, "model", "--overwrite").exit_code == 0
    assert contents("model") == before


def test_a_model_is_not_replaced_while_one_of_its_files_is_an_input(call):
    before = contents(".")
    result = call("moses-train en ar --lm translation-1/lm.arpa.gz -o translation-1 --overwrite")
    assert "also an input" in result.stderr and contents(".") == before


def test_pairs_writes_the_lines_that_links_count(call, write):
    assert call("pairs both.csv --split a b.gz").exit_code == 0
    assert (Path("a").read_text("utf-8"), gzip.decompress(Path("b.gz").read_bytes()).decode()) == (
        ENGLISH,
        ARABIC,
    )
    assert call("pairs both.csv --columns ar en").stdout.startswith("رأى عمر الكتاب . ||| Omar")
    assert call("align both.csv").stdout == call("align a b.gz").stdout
    assert "same name" in call("pairs both.csv --split c ./c").stderr
    write("bars", "a ||| b\nc\n")
    assert "pair 1 holds '|||'" in call("pairs bars ar").stderr


def test_a_glossary_from_a_memory_keeps_its_language_codes(call, write):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    units = "".join(f"<tu>{variant('en-GB', a)}{variant('ar-EG', b)}</tu>" for a, b in SIDES)
    write("memory.tmx", f'<tmx version="1.4"><body>{units}</body></tmx>')
    for name in ("g.tsv", "g.csv", "g.tbx"):
        call("lexicon memory.tmx -o", name)
    assert '"ar-EG"><tig><term>كتاب<' in Path("g.tbx").read_text("utf-8")
    assert "book,كتاب,word" in Path("g.csv").read_text("utf-8")
    links = {
        call("align en ar --format jsonl --lexicon", f"g.{s}").stdout for s in ("tsv", "csv", "tbx")
    }
    assert len(links) == 1 and "lexicon" in links.pop()


@pytest.mark.parametrize("command", ["align", "lexicon", "pairs"])
def test_a_file_of_an_input_folder_is_never_replaced(call, command):
    Path("texts").mkdir()
    shutil.copy("names.tsv", "texts/pairs.txt")
    assert "also an input" in call(f"{command} texts -o texts/pairs.txt").stderr


STARTS = {
    "xlsx": b"PK",
    "html": b"<!",
    "csv": b"\xef\xbb\xbf",
    "tmx": b"<?xml",
    "json": (b"{", b"["),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_suffix_gets_its_format_or_a_refusal(call, command):
    for suffix in (*STARTS, "docx"):
        done, output = call(command, "-o", f"out.{suffix}"), Path(f"out.{suffix}")
        if done.exit_code == 0:
            assert suffix in STARTS and output.read_bytes().startswith(STARTS[suffix])
        else:
            causes = f"cannot write {output}", "has no inline tags"  # The second is `project`'s.
            assert any(cause in done.stderr for cause in causes) and not output.exists()


def test_the_check_of_an_install_runs_every_command_that_needs_no_extra():
    script = (ROOT / "docker/exercise.sh").read_text("utf-8")
    run = {line.split()[1] for line in script.splitlines() if line.startswith("smt-suite ")}
    assert set(main.commands) - run == {"aligner-train"}
