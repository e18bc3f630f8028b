"""The page in a real browser."""

import shutil

import pytest

from aligner import score

sync_api = pytest.importorskip("playwright.sync_api")

OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE.split())


@pytest.fixture
def show(browser, run, tmp_path):
    """Open the page that a command writes. An error in it, or a request, fails the test."""
    page, path, faults = browser.new_page(), tmp_path / "page.html", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.on("dialog", lambda dialog: dialog.accept())

    def open_page(*command):
        assert run(*command, "-o", path).exit_code == 0
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


def word(page, pair, side, position):
    return page.locator("article").nth(pair).locator(f".{side} .word").nth(position)


def links(page, pair, selector="[data-link]"):
    found = page.locator("article").nth(pair).locator(selector)
    return found.evaluate_all("shapes => shapes.map(shape => shape.dataset.link)")


def saved(page, extent="all"):
    page.select_option("#extent", extent)
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path().read_text("utf-8").splitlines()


def test_markup_stays_text_and_arabic_runs_from_the_right(show, files):
    page = show("view", *files)
    for layout in "Matrix", "Columns", "Lines":
        page.click(f"text={layout}")
        word(page, 2, "source", 0).hover()
        assert "<img/src=x" in page.locator(".details").nth(2).inner_text()
        assert word(page, 2, "source", 1).inner_text() == "<b>bold</b>"
        assert (page.title(), page.locator("b, img").count()) == ("links", 0)
        assert links(page, 0) == ["0-0", "1-1", "2-0"]
    big, house, bayt, kabir = (
        word(page, 0, *at).bounding_box()
        for at in (("source", 1), ("source", 2), ("target", 0), ("target", 1))
    )
    assert big["x"] < house["x"] and bayt["x"] > kabir["x"]
    ends = page.locator("[data-link='2-0'] path").first.evaluate(
        "p => [0, p.getTotalLength()].map(n => p.getPointAtLength(n).x + p.getScreenCTM().e)"
    )
    assert all(0 < x - box["x"] < box["width"] for x, box in zip(ends, (house, bayt), strict=True))


def test_hover_and_focus_give_reasons_names_and_compounds(show, records):
    page = show("align", *records[:2], "--format", "html")
    word(page, 0, "source", 4).hover()
    details = page.locator(".details")
    assert details.first.inner_text().startswith("Baghdad ↔ بغداد 4-3 · ")
    assert "1.00" in details.first.inner_text() and "name: location" in details.first.inner_text()
    assert "name" in word(page, 0, "target", 3).get_attribute("class")
    word(page, 1, "source", 6).focus()
    assert "compound: civil rights ↔ الحقوق المدنية" in details.nth(1).inner_text()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert details.nth(1).inner_text().startswith("council ↔ المجلس 1-1 · lexicon")


def test_gold_and_a_second_system(show, files, gold, write):
    page = show("view", *files, "--gold", gold)
    assert (links(page, 0, ".right"), links(page, 0, ".wrong")) == (["1-1", "2-0"], ["0-0"])
    assert (links(page, 1, ".missed"), links(page, 1, ".possible")) == (["3-1"], ["0-0"])
    assert not links(page, 2, ".wrong")
    scores = score(files[2], gold, first_lines=True)
    wanted = f"precision {scores.precision:.1f} · recall {scores.recall:.1f} · AER {scores.aer:.1f}"
    assert page.inner_text("#summary").endswith(wanted)
    page = show("view", *files, "--compare", write("second", "1-1 2-1\n\n\n\n"))
    assert page.locator(".counts").first.inner_text() == "1 both · 2 first only · 1 second only"


def test_corrections_are_saved_as_gold_and_survive_a_reload(show, files):
    page = show("view", *files)
    for i, j, keys in (3, 1, []), (0, 0, ["Shift"]), (1, 0, []):
        word(page, 1, "source", i).click()
        word(page, 1, "target", j).click(modifiers=keys)
    page.reload()
    assert page.locator(".counts").nth(1).inner_text() == "1 removed · 1 added · 1 possible"
    assert saved(page) == ["0-0 1-1 2-0", "0?0 3-1", "0-0 1-1", ""]
    assert score(files[2], saved(page)).sure == 6
    assert saved(page, "first") == ["0-0 1-1 2-0", "0?0 3-1"]
    assert saved(page, "checked") == ["", "0?0 3-1"]
    page.get_by_role("button", name="Undo changes").click()
    assert saved(page)[1] == "1-0"


def test_correcting_by_keyboard_and_in_the_matrix_keeps_other_gold(show, files, gold):
    page = show("view", *files, "--gold", gold, "--lines", 1)
    word(page, 0, "source", 0).focus()
    for key in "Enter", "Tab", "Tab", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    assert saved(page) == ["0-1 1-1 2-0", "0?0 1-0 3-1"]
    page.click("text=Matrix")
    page.click(".grid", position={"x": 10, "y": 10})  # The left column is the last word.
    for key in "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert saved(page)[0] == "1-0 1-1 2-0"


def test_search_and_order_among_ten_thousand_pairs(show, write):
    pairs, lines = ["a big house ||| بيت كبير"] * 10_000, ["0-0 1-1 2-0"] * 10_000
    pairs[7_000], lines[9_000] = "Ahmad's Book ||| كِتَابُ أحمد", "1-1"
    lines[7_000] = "0-1 1-0"
    page = show("view", write("pairs", "\n".join(pairs)), write("links", "\n".join(lines)))
    assert (page.locator("article").count(), page.inner_text("#range")) == (20, "1–20 of 10,000")
    page.click("#next")
    assert page.inner_text("h2") == "Pair 21"
    page.select_option("#order", "lowest")
    assert page.inner_text("h2") == "Pair 9001"
    page.fill("#search", "كتاب احمد book")
    assert (page.locator("h2").all_inner_texts(), page.locator(".found").count()) == (
        ["Pair 7001"],
        3,
    )
    page.fill("#search", "#512")
    assert page.inner_text("h2") == "Pair 512"
