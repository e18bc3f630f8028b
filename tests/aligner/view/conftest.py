import pytest

MARKUP = [
    "</script><script>document.title='ran'</script> <b>bold</b> &amp; $pairs <!-- \x1b[31m",
    "<img/src=x/onerror=document.title='ran'> \u202eكتاب ]]> \"' [/* pairs */]",
]


@pytest.fixture
def files(write):
    """Source, target and links."""
    return (
        write("en", f"a big house\nthe book of Omar\n{MARKUP[0]}\n\n"),
        write("ar", f"بيت كبير\nكِتَابُ عمر\n{MARKUP[1]}\n\n"),
        write("links", "0-0 1-1 2-0\n1-0\n0-0 1-1\n\n"),
    )


@pytest.fixture
def gold(write):
    return write("gold", "1-1 2-0\n0?0 1-0 3-1\n")


@pytest.fixture
def records(run, write_sides, example, tmp_path):
    """The bundled example, as `align --format jsonl` writes it."""
    texts = write_sides(*example)
    run("align", *texts, "--format", "jsonl", "-o", tmp_path / "news.jsonl")
    return *texts, tmp_path / "news.jsonl"
