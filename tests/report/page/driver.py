"""A report in a browser, as a reader handles it."""

import base64
import csv
import shutil
import subprocess

import pytest
from selenium.webdriver.common.print_page_options import PrintOptions

from project import wait_for
from validation import browsers

AXE = browsers.TOOLS / "node_modules" / "axe-core" / "axe.min.js"
LAPTOP, PHONE = (1280, 800), (375, 740)


class Reader:
    def __init__(self, browser, downloads):
        self.browser, self.downloads, self.errors = browser, downloads, []
        browser.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def open(self, page, view="", screen=LAPTOP):
        self.browser.get("about:blank")
        browsers.resize(self.browser, *screen)
        self.go(lambda: self.browser.get(page.as_uri() + view))
        return self

    def go(self, action):
        action()
        browsers.settle(self.browser)

    def back(self):
        self.browser.execute_async_script("addEventListener('popstate', () => arguments[0]()); history.back()")
        browsers.settle(self.browser)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector, text=""):
        found = self.browser.find_elements("css selector", selector)
        return next(element for element in found if text in element.get_property("textContent"))

    def click(self, selector, text=""):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        self.go(element.click)

    def enter(self, selector, text):
        """As by pasting."""
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event(arguments[2]))"
        element = self.find(selector)
        self.go(lambda: self.run(script, element, text, "change" if element.tag_name == "select" else "input"))

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())", selector)

    def rows(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.textContent))"
        return self.run(script, f"{selector} tbody tr")

    def is_in_view(self, selector):
        top = self.run("return document.querySelector(arguments[0]).getBoundingClientRect().top", selector)
        return 0 <= top < self.run("return innerHeight") and self.find(selector).is_displayed()

    def downloaded(self, suffix, selector, text=""):
        for file in self.downloads.iterdir():
            file.unlink()
        self.click(selector, text)
        wait_for(lambda: [file.suffix for file in self.downloads.iterdir() if file.stat().st_size] == [suffix])
        return next(self.downloads.iterdir())

    def saved(self, selector, text=""):
        with self.downloaded(".tsv", selector, text).open(encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    def focused(self):
        return self.run("return document.activeElement.id || document.activeElement.textContent")

    def scroll_to(self, selector):
        """As by the wheel."""
        script = "addEventListener('scrollend', () => arguments[1]()); arguments[0].scrollIntoView()"
        self.browser.execute_async_script(script, self.find(selector))

    def cut_or_tiny(self):
        """The texts in plots that reach beyond their plot, or are under 10 pixels high."""
        return self.run("""return [...document.querySelectorAll('svg text')].filter(e => {
            const [box, frame] = [e, e.ownerSVGElement].map(node => node.getBoundingClientRect());
            const size = parseFloat(getComputedStyle(e).fontSize) * e.ownerSVGElement.getScreenCTM().a;
            const isCut = ['left', 'top'].some(side => box[side] < frame[side] - 2.5)
                || ['right', 'bottom'].some(side => box[side] > frame[side] + 2.5);
            return box.width && (size < 10 || isCut);
        }).map(e => e.textContent)""")

    def copied(self, selector, text=""):
        self.run("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
        self.click(selector, text)
        return self.run("return window.copied")

    def printed(self):
        """The text of its A4 pages, less any that lies off them."""
        if not shutil.which("pdftotext"):
            pytest.skip("reading a print needs pdftotext")
        options = PrintOptions()
        options.page_width, options.page_height, options.shrink_to_fit = 21, 29.7, False
        pdf = base64.b64decode(self.browser.print_page(options))
        words = ["pdftotext", "-raw", "-x", "0", "-y", "0", "-W", "575", "-H", "842", "-", "-"]
        return " ".join(subprocess.run(words, input=pdf, capture_output=True, check=True).stdout.decode().split())

    def serious_faults(self):
        if not AXE.exists():
            pytest.skip(f"axe-core is not in {AXE.parent}; .ci/run puts it there")
        found = self.browser.execute_async_script(
            AXE.read_text() + ";axe.run({resultTypes: ['violations']}).then(found => arguments[0](found.violations))"
        )
        return [
            (fault["id"], fault["nodes"][0]["html"]) for fault in found if fault["impact"] in ("serious", "critical")
        ]
