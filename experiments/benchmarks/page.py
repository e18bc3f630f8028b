"""How quickly a page of 10,000 aligned pairs answers in a browser.

    python -m experiments.benchmarks.page DATA WORK

It needs Selenium, Chromium and its driver, and takes about twenty seconds on two cores.
"""

import shutil
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from selenium import webdriver

from bitext.storage.output import write_lines
from bitext.text.lines import read_lines
from experiments.common import data_and_work, print_table, smt_suite

CHROMIUM_FLAGS = (
    "--headless --no-sandbox --window-size=1280,800 --disable-gpu --disable-dev-shm-usage "
    "--disable-quic --disable-background-networking --disable-component-update"
)
SET_CONTROL = """
    const [id, value, event] = arguments;
    Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
"""


def repeated(file: Path, lines: int, work: Path) -> Path:
    copy = work / f"{lines}.{file.name.removesuffix('.gz')}"
    write_lines(copy, islice(cycle(read_lines(file)), lines))
    return copy


def time_page(path: Path) -> list[list[object]]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in CHROMIUM_FLAGS.split():
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as page:
        set_control = partial(page.execute_script, SET_CONTROL)
        actions: dict[str, Callable[[], object]] = {
            "open": lambda: page.get(path.resolve().as_uri()),
            "next page": lambda: page.find_element("id", "next").click(),
            "sort": lambda: set_control("order", "lowest", "change"),
            "first search": lambda: set_control("search", "council", "input"),
            "later search": lambda: set_control("search", "الأمم", "input"),
        }
        rows: list[list[object]] = []
        for name, act in actions.items():
            start = time.perf_counter()
            act()
            page.execute_async_script("requestAnimationFrame(arguments[0])")
            rows.append([name, f"{time.perf_counter() - start:.2f}"])
    return rows


def main() -> None:
    data, work = data_and_work(__doc__)
    texts = (repeated(data / f"en-ar/train.{side}.gz", 10_000, work) for side in ("en", "ar"))
    page = work / "page.html"
    smt_suite("align", *texts, "--format", "html", "-o", page)
    title = f"A page of 10,000 pairs, {page.stat().st_size / 1e6:.0f} MB"
    print_table(title, ["action", "seconds"], time_page(page))


if __name__ == "__main__":
    main()
