"""Drives the page in headless Chromium."""

import json
import os
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support import wait

from clustrobust.report.page import build
from report.page.pages import make_page

CSS = "css selector"
QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
OUTCOMES = {
    **{("<script>", "ward"): 0.5, ("007", "ward"): "timeout", ("=été", "ward"): 0.9},
    **{("<script>", "qt"): "undefined", ("007", "qt"): "single"},
}


@pytest.fixture(scope="module")
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("the browser tests need chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # Chromium refuses to start as root with its sandbox on.
    for flag in ["--headless", "--disable-gpu", *QUIET.split(), *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The page alone in a folder, as when it is sent to someone."""
    datasets = ["<script>", "007", "=été", "lost" * 20]
    options = {"outcomes": OUTCOMES, "lost": datasets[3:], "in_paper": ["007"], "baseline": True, "scorecard": True}
    page = make_page(tmp_path_factory.mktemp("results"), datasets, ["ward", "qt"], **options)
    return page.rename(tmp_path_factory.mktemp("alone") / page.name).as_uri()


@pytest.fixture
def browser(chromium, address):
    chromium.get("about:blank")
    chromium.get_log("performance")
    chromium.get(address)
    yield chromium
    assert chromium.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in requests if not url.startswith("data:")} == {address}


def click(browser, selector):
    browser.execute_script("arguments[0].click()", browser.find_element(CSS, selector))


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


@pytest.mark.parametrize("width", [1280, 375])
def test_everything_opens_and_fits_the_screen(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_script("document.querySelectorAll('details').forEach(fold => { fold.open = true; })")
    browser.implicitly_wait(10)
    browser.find_element(CSS, "#sweep-2-1 svg")
    assert len(browser.find_elements(CSS, ".scan svg")) == 3
    assert len(browser.find_elements(CSS, ".plots svg")) == 3 * 4 + 3  # a single run has no agreement
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert "NaN" not in browser.find_element(CSS, "#datasets").get_attribute("innerHTML")
    assert len(browser.find_elements(CSS, "figure")) == len(browser.find_elements(CSS, "figure button.link"))
    assert texts(browser, ".dataset h3")[0] == "<script>"
    assert "<script>" in texts(browser, "#sweep-0-0 svg text")


def test_sorting_keeps_failures_last(browser):
    table = "[data-measure=robustness]"
    for expected in (["=été", "<script>"], ["<script>", "=été"]):
        click(browser, f"{table} thead th:nth-child(2) button")
        assert texts(browser, f"{table} tbody th")[:2] == expected
    click(browser, "input[value=silhouette]")
    assert browser.find_element(CSS, "[data-measure=silhouette]").is_displayed()
    assert not browser.find_element(CSS, table).is_displayed()


def test_runs_of_a_grid_are_labelled_by_all_their_fields(chromium, tmp_path):
    page = make_page(tmp_path, ["a"], ["wgcna"])
    for table in (tmp_path / "tables").iterdir():
        table.write_text(
            re.sub(r"k=2?(\d)(\d)0?\b", r"power=\1,deep_split=\2", table.read_text().replace("k=300", "k=11"))
        )
    build.render(tmp_path, scorecard=False)
    chromium.get(f"{page.as_uri()}#sweep-0-0")
    chromium.implicitly_wait(10)
    chromium.find_element(CSS, ".plots svg")
    for plot in ("Agreement between runs", "Cluster sizes by setting"):
        labels = texts(chromium, f"svg[aria-label='{plot}'] > text")
        assert labels[-1] == "power, deep_split"
        assert {"1, 0", "1, 1"} <= set(labels)
    assert chromium.get_log("browser") == []


def test_a_score_leads_to_its_plots_and_their_numbers(browser, tmp_path):
    browser.implicitly_wait(10)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    click(browser, "a[href='#sweep-2-0']")
    click(browser, "#sweep-2-0 figure button")
    assert len(texts(browser, "dialog[open] tbody tr")) == 11 * 10 // 2
    click(browser, "#numbers-download")
    (saved,) = wait.WebDriverWait(browser, 10, 0.05).until(lambda _: list(tmp_path.glob("*.tsv")))
    lines = saved.read_text(encoding="utf-8").splitlines()
    assert lines[0] == "dataset\talgorithm\trun_a\trun_b\tjaccard"
    assert lines[3] == "'=été\tward\tk=200\tk=230\t0.9"
