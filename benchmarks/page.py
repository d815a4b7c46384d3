"""The size of each results folder's report, how soon it is usable, and how quickly it answers a search."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import click

from clustrobust.data.expression import Expression
from clustrobust.files import read_tsv
from clustrobust.store.layout import Layout
from validation import browsers
from validation.console import print_header, print_row

SEARCHES, LOADS = 15, 3
# From the keystroke to the frame that shows its answer.
TIME_SEARCH = """const [text, done] = arguments;
    const [box, start] = [document.getElementById('find'), performance.now()];
    box.value = text;
    box.dispatchEvent(new Event('input'));
    (function look() {
        if (document.body.dataset.view !== location.hash) setTimeout(look);
        else requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    })();"""


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    print_header("report", "MB", "browser", "usable after, s", "search, median ms", "slowest ms")
    for name in filter(browsers.find, browsers.PROGRAMS):
        with tempfile.TemporaryDirectory() as scratch, browsers.launch(name, Path(scratch)) as browser:
            for folder in folders:
                page = folder.absolute() / "report.html"
                usable = statistics.median(_load(browser, page) for _ in range(LOADS))
                browser.execute_script("document.getElementById('find').focus()")
                browser.execute_async_script("setTimeout(arguments[0], 1000)")  # nobody types sooner
                times = [browser.execute_async_script(TIME_SEARCH, text) for text in _typed(Layout(folder))]
                size = f"{page.stat().st_size / 1e6:.1f}"
                print_row(
                    folder.name, size, name, f"{usable:.1f}", f"{statistics.median(times):.0f}", f"{max(times):.0f}"
                )


def _load(browser: Any, page: Path) -> float:
    """Seconds until every picture and table of the first view is there."""
    browser.get("about:blank")
    browser.get(page.as_uri())
    browsers.settle(browser)
    return browser.execute_script("return performance.now()") / 1000


def _typed(layout: Layout) -> list[str]:
    """Ids from all over the last dataset, and first of all one letter, which many contain."""
    *_, last = read_tsv(layout.table("choice")) or read_tsv(layout.table("datasets"))
    items = Expression.load(layout.expression(last["dataset"])).items
    return [items[0][0], *items[:: max(1, len(items) // SEARCHES)]]


if __name__ == "__main__":
    main()
