"""Headless Chromium and Firefox, for the report's tests and benchmark."""

import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver

from validation.harness import ROOT

TOOLS = ROOT / ".venv" / "browser"  # where .ci/run puts geckodriver and axe-core
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"


def find(name: str) -> list[str] | None:
    """The browser's program and its driver, if both are installed."""
    path = os.pathsep.join([os.environ["PATH"], str(TOOLS / "bin")])
    found = [shutil.which(program, path=path) for program in PROGRAMS[name]]
    return None if None in found else list(map(str, found))


def launch(name: str, downloads: Path) -> Any:
    program, driver = find(name) or ["", ""]
    options: Any = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    if name == "firefox":
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    for flag in ["--disable-gpu", *QUIET.split()]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium refuses to start as root with its sandbox on
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def resize(browser: Any, width: int, height: int) -> None:
    """The window itself cannot be as narrow as a phone."""
    viewport = {"width": width, "height": height}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=viewport)


def settle(browser: Any) -> None:
    """Wait until the page shows the view that its address names."""
    browser.execute_async_script(
        "const [done] = arguments;"
        "(function look() { document.body.dataset.view === location.hash ? done() : setTimeout(look, 2); })();"
    )
