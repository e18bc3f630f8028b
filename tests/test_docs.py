"""The docs' examples run, and what the docs and the help name exists."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import openpyxl
import pytest

from bitext.parallel import read_pairs
from smt.cli import main
from tests.helpers import EXAMPLES, ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [
        *ROOT.glob("*.md"),
        EXAMPLES / "README.md",
        *sorted(ROOT.glob("docs/**/*.md")),
    ]
}
MANUAL = [name for name in PAGES if name != "CHANGELOG.md"]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![^\s\[])--?[a-z][\w-]*")
OTHER_TOOLS_OPTIONS = {
    "--paired-ar",
    "--paired-bs",
    "--only-binary",
    "--host",
    "--user",
    "--build-arg",
}
# Model-written.
NAMES = "Omar عمر,Samir سمير,Muscat مسقط,Karim كريم,Salma سلمى,Nadia نادية,Hasan حسن,Rami رامي"


def commands_under(command, *path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands_under(inner, *path, name)


COMMANDS = dict(commands_under(main))


def options_of(command):
    names = (name for param in command.params for name in (*param.opts, *param.secondary_opts))
    return {*names, "-h", "--help"}


def calls_in(text):
    """What follows `smt-suite` in each command line."""
    pattern = r"(?:^ *|\$ |\| )smt-suite ([^|#<>\n]*)"
    return re.findall(pattern, text.replace("\\\n", " "), re.MULTILINE)


def unknown_in(call):
    words, path = call.split(), ()
    while words and isinstance(COMMANDS[path], click.Group) and words[0][0].islower():
        if (path := (*path, words.pop(0))) not in COMMANDS:
            return {" ".join(path)}
    return set(OPTION.findall(call)) - options_of(COMMANDS[path])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The examples, and small stand-ins for the files that the docs suppose a reader has."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")
    sides = zip(*read_pairs("examples/memory.tmx"), strict=True)
    for side, lines in zip(("en", "ar"), sides, strict=True):
        for name in ("corpus", "train", "news"):
            Path(f"{name}.{side}").write_text("\n".join(lines), "utf-8")
        for name in ("dev", "test", "article"):
            shutil.copy(f"examples/test.{side}", f"{name}.{side}")
    rows = NAMES.replace(" ", "\t").split(",")
    Path("pairs.tsv").write_text("\n".join(rows[:6]), "utf-8")
    Path("dev.tsv").write_text("\n".join(rows[6:]), "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page}-{number}")
        for page in MANUAL
        for number, (language, code) in enumerate(FENCED.findall(PAGES[page]))
        if language == "python"
    ],
)
def test_python_examples_run(code, folder, request):
    if '"neural"' in code:
        pytest.importorskip("torch", reason="needs the neural extra")
    if "scheduler=" in code:
        address = request.getfixturevalue("cluster").scheduler_address
        code = re.sub(r'scheduler="[^"]*"', f'scheduler="{address}"', code)
    exec(code, {"__name__": "example"})


def text_of(path):
    """A workbook's first sheet is given as CSV."""
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    rows = openpyxl.load_workbook(path).worksheets[0].values
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("page", [page for page in MANUAL if "```sh" in PAGES[page]])
def test_commands_run_and_the_tutorial_writes_what_it_shows(page, folder, run):
    for language, block in FENCED.findall(PAGES[page]):
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("mkdir"):
                Path(line.split()[-1]).mkdir()
            elif language == "sh":
                program, *arguments = shlex.split(line, comments=True)
                result = run(*arguments)
                assert (program, result.exit_code) == ("smt-suite", 0), result.stderr
            elif page == "docs/tutorial.md":
                assert line in text_of(Path(arguments[-1]))


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = ROOT / page if not target else (ROOT / page).parent / target
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text("utf-8")), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
            assert anchor in anchors, target


def test_the_readme_lists_every_page_and_command():
    assert [p for p in PAGES if p.startswith("docs/") and f"]({p})" not in PAGES["README.md"]] == []
    assert [name for name in main.commands if f"`{name}`" not in PAGES["README.md"]] == []


@pytest.mark.parametrize("page", MANUAL)
def test_commands_and_options_that_the_docs_name_exist(page):
    text = PAGES[page]
    scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("experiments/**/*.py"))
    known = OTHER_TOOLS_OPTIONS.union(
        re.findall(r'"(--[\w-]+)"', scripts), *map(options_of, COMMANDS.values())
    )
    calls = calls_in("\n".join(code for _, code in FENCED.findall(text)))
    prose = FENCED.sub("", text)
    calls += calls_in("\n".join(re.findall(r"^    .*", prose, re.MULTILINE)))
    for span in re.findall(r"`([^`]+)`", prose):
        if span.startswith("--"):
            assert set(OPTION.findall(span)) <= known
        elif span.partition(" ")[0] in ("smt-suite", *main.commands):
            calls.append(span.removeprefix("smt-suite"))
    assert {call: found for call in calls if (found := unknown_in(call))} == {}


def test_a_wrong_command_or_option_would_be_noticed():
    calls = calls_in("smt-suite lm learn a\ncat a | smt-suite align - \\\n --fast -o b")
    assert list(map(unknown_in, calls)) == [{"lm learn"}, {"--fast"}]


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_help_has_a_true_example(run, path):
    calls = calls_in(run(*path, "--help").stdout.partition("Example")[2].partition("Options:")[0])
    assert any(tuple(call.split()[: len(path)]) == path for call in calls)
    assert not any(map(unknown_in, calls))


def test_help_imports_nothing_heavy():
    code = f"""
import sys, smt.cli
for path in {list(COMMANDS)}:
    smt.cli.main([*path, "--help"], standalone_mode=False)
sys.exit(" ".join({{"numpy", "numba", "rich", "torch"}} & set(sys.modules)) or 0)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")
