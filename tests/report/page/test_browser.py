"""A made-up study's page in Chromium and Firefox: its history, layout, print and themes."""

import re

import pytest
from PIL import Image

from clustrobust.plot.text import decimal
from clustrobust.report.page import build
from clustrobust.report.tables import ReportTables
from report.figures.made_up import CAUTION, ELEVEN, write_table
from report.page.driver import LAPTOP, PHONE
from report.page.pages import make_page

OUTCOMES = {
    **{("<script>", "ward"): 0.5, ("007", "ward"): "timeout", ("=été", "ward"): 0.9},
    **{("<script>", "qt"): "undefined", ("007", "qt"): "single"},
}
SWEEP = "[data-fold='sweep/=été/ward']"
OPEN_ALL = "dispatchEvent(new Event('beforeprint'))"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Alone in a folder, as when it is sent to someone."""
    datasets = ["<script>", "007", "=été", "lost" * 20]
    options = {
        "outcomes": OUTCOMES,
        "unreadable": datasets[3:],
        "in_paper": ["007"],
        "baseline": True,
        "scorecard": True,
    }
    page = make_page(tmp_path_factory.mktemp("results"), datasets, ["ward", "qt"], **options)
    return page.rename(tmp_path_factory.mktemp("alone") / page.name)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """All eleven algorithms, of which six fail, as does the baseline of another."""
    root = tmp_path_factory.mktemp("wide")
    make_page(root, ["yeast"], ELEVEN, outcomes={("yeast", name): "failed" for name in ELEVEN[1:7]}, baseline=True)
    *others, last = ReportTables(root).rows("baseline")
    write_table(
        root, "baseline", [*others, last | {"status": "failed", "robustness": None, "reason": "Shuffled badly."}]
    )
    build.render(root, scorecard=True)
    return root / "report.html"


def test_back_leaves_the_numbers_and_then_the_sweep(reader, page):
    reader.open(page, "#scores").click("#scores a[href*='t%C3%A9/ward']")
    assert reader.is_in_view(f"{SWEEP} .sweep-body")
    reader.click(f"{SWEEP} figure a")
    assert len(reader.rows("dialog[open]")) == 11 * 10 // 2
    assert reader.saved("#numbers-save")[2] == {
        **{"dataset": "'=été", "algorithm": "ward"},
        **{"run_a": "k=200", "run_b": "k=230", "jaccard": "0.9"},
    }
    reader.back()
    assert not reader.texts("dialog[open]") and reader.texts(f"{SWEEP}[open]")
    reader.back()
    assert not reader.texts(".sweep[open]") and reader.is_in_view("#scores table")


def test_closing_the_numbers_lets_them_open_again(reader, page):
    reader.open(page)
    for close in (
        lambda: reader.click("#numbers button", "Close"),
        lambda: reader.find("#numbers-save").send_keys("\ue00c"),
    ):
        reader.click("#scores a.numbers")
        assert reader.texts("dialog[open] h2") == ["robustness"]
        reader.go(close)
        assert not reader.texts("dialog[open]") and "numbers" not in reader.browser.current_url


def test_the_measure_the_order_and_an_open_sweep_outlast_a_reload(reader, page):
    reader.open(page).click("input[value=adjusted]")
    for expected in (["=été", "<script>"], ["<script>", "=été"]):  # failures stay last either way
        reader.click("[data-measure=adjusted] th button", "Ward")
        assert reader.texts("[data-measure=adjusted] tbody th")[:2] == expected
    reader.click("[data-fold='data/=été'] > summary")
    reader.click(f"{SWEEP} > summary")
    reader.go(reader.browser.refresh)
    assert reader.texts("[data-measure]:not([hidden]) caption") == ["Adjusted R (our addition)"]
    assert reader.texts("[data-measure=adjusted] tbody th")[:2] == ["<script>", "=été"]
    assert reader.is_in_view(SWEEP) and reader.texts(f"{SWEEP}[open] svg")


def test_a_pasted_link_opens_the_sweep_that_it_names_or_says_that_it_is_gone(reader, page, tmp_path):
    link = reader.open(page).find("#scores a[href*='t%C3%A9/ward']").get_property("hash")
    other = make_page(tmp_path, ["new", "=été"], ["qt", "som", "ward"])
    reader.open(other).go(lambda: reader.browser.get(other.as_uri() + link))
    assert reader.is_in_view(f"{SWEEP}[open]") and len(reader.texts(".sweep[open]")) == 1
    reader.go(lambda: reader.browser.get(other.as_uri() + link.replace("ward", "nnn")))
    assert not reader.texts(".sweep[open]") and reader.is_in_view("#lost")


def test_every_failure_stands_open_at_the_top(reader, wide):
    listed = reader.open(wide).find("#troubles").text
    assert reader.is_in_view("#troubles") and listed.count("Made up: failed.") == 6
    assert "CLICK on yeast, shuffled" in listed and "Shuffled badly." in listed


def test_the_silhouette_beside_the_suggested_run_is_that_runs(reader, tmp_path):
    page = make_page(tmp_path, ["a"], ["wgcna"])
    write_table(tmp_path, "recommendations", [ReportTables(tmp_path).row("recommendations") | {"silhouette": 0.77}])
    build.render(tmp_path)
    assert reader.open(page).texts(".sweep-row [data-label='its silhouette']") == ["0.77"]
    assert "Mean silhouette" in reader.texts("#algorithms th")


def test_a_laptop_shows_every_table_whole(reader, wide):
    reader.open(wide).run(OPEN_ALL)
    cut = "return [...document.querySelectorAll('.scroll')].filter(e => e.scrollWidth > e.clientWidth)"
    assert reader.run(cut) == [] and "one cluster holds most items" in reader.find(".plots .wide").text


@pytest.mark.parametrize("screen", [LAPTOP, PHONE])
def test_everything_fits_the_screen_and_no_text_is_tiny(reader, page, screen):
    reader.open(page, "#cluster=1", screen).run(OPEN_ALL)
    assert len(reader.texts(".scan svg")) == 3 and len(reader.texts(".plots svg")) == 4 * 4 - 1  # one has no two runs
    assert reader.run("return document.documentElement.scrollWidth") <= screen[0]
    assert not re.search(
        "NaN|undefined<|null", reader.find(".plots").get_attribute("innerHTML") + reader.find("#explore").text
    )
    assert "<script>" in reader.texts("svg text") and reader.texts(".dataset h3")[0] == "<script>"
    assert reader.cut_or_tiny() == []


def test_a_print_has_everything_with_each_measure_named(reader, wide):
    text = reader.open(wide).printed()
    for measure in reader.texts("[data-measure] caption"):
        assert re.search(f"{re.escape(measure)} Dataset Average.{{,90}}NNN CLICK yeast", text)
    assert text.count("Made up: failed.") >= 12 and text.count("Agreement between runs, by k") == 5
    assert "one cluster holds most items" in text and "Input checksums" in text and "Seed 42" in text
    assert not reader.texts(".sweep[open]")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(reader, page, theme):
    reader.open(page, f"#theme={theme}&find=c&list=a,d&cluster=1&open=data/=été&open=sweep/=été/ward&open=measures")
    is_dark = reader.run("return getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"
    assert (is_dark, reader.serious_faults()) == (theme == "dark", [])


def test_the_theme_is_the_systems_until_it_is_switched(reader, page):
    scheme = "return getComputedStyle(document.documentElement).colorScheme"
    assert reader.open(page).run(scheme) == "light dark"
    reader.click("#theme")
    assert reader.run(scheme) == "dark"


def test_a_gene_in_two_clusters_is_found_in_both(reader, page):
    reader.open(page).enter("#find", "C")
    assert reader.rows("#found")[0] == ["Ward", "k=200", "Cluster 1, Cluster 2", "none", "0.50"]
    assert [(row["item"], row["cluster"]) for row in reader.saved("#pickers button")] == [
        *zip("abccd", [*"1112", ""], strict=True)
    ]


def test_runs_of_a_grid_are_labelled_by_all_their_fields(reader, tmp_path):
    page = make_page(tmp_path, ["a"], ["wgcna"])
    for table in (tmp_path / "tables").iterdir():
        table.write_text(
            re.sub(r"k=2?(\d)(\d)0?\b", r"power=\1,deep_split=\2", table.read_text().replace("k=300", "k=11"))
        )
    build.render(tmp_path)
    reader.open(page, "#open=sweep/a/wgcna")
    assert "Agreement between runs, by power, deep_split" in reader.texts(".plots h4")
    assert {"1, 0", "1, 1"} <= set(reader.texts(".plots svg text"))


def test_a_search_has_no_blank_and_no_score_from_a_single_run(reader, tmp_path):
    page = make_page(tmp_path, ["a"], ["average", "paraclique"], outcomes={("a", "paraclique"): "single"})
    results = ReportTables(tmp_path)
    write_table(tmp_path, "recommendations", [row | {"run": ""} for row in results.rows("recommendations")])
    write_table(
        tmp_path, "runs", [row | {"mean_agreement": float(row["run"] == "k=200")} for row in results.rows("runs")]
    )
    build.render(tmp_path)
    reader.open(page).enter("#find", "a")
    assert reader.rows("#found") == [
        ["Average", f"k=200 Not recommended: {CAUTION}.", "Cluster 1", "Core 1", "1.00"],
        ["Paraclique", "k=200", "Cluster 1", "only one run", "not measured"],
    ]
    assert reader.texts("#found .partners li") == ["In 2 of 2 algorithms: b, c"]


def test_a_value_is_rounded_once_and_as_python_rounds_it(reader, tmp_path):
    page, values = (
        make_page(tmp_path, ["a"], ["ward"]),
        [0.125, 0.375, 0.1249999996, 0.1350000004, 0.145, -0.625, 0.995],
    )
    runs = zip(ReportTables(tmp_path).rows("runs"), values, strict=False)
    write_table(tmp_path, "runs", [row | {"mean_agreement": value} for row, value in runs])
    build.render(tmp_path)
    reader.open(page, "#open=sweep/a/ward")
    assert [row[4] for row in reader.rows(".plots .wide")] == list(map(decimal, values))
    reader.click(".plots .wide a.numbers")
    assert [float(row["mean_agreement"]) for row in reader.saved("#numbers-save")] == values


def test_a_link_copied_after_scrolling_opens_at_that_place(reader, page):
    reader.open(page, "#algorithms").scroll_to("#methods")
    link = reader.run("return location.hash")
    assert reader.open(page, link).is_in_view("#methods h2") and reader.focused() == "methods"


def test_every_table_in_a_box_counts_its_rows_and_can_be_sorted(reader, page):
    reader.open(page, "#cluster=1&find=a&list=a&numbers=runs").run(OPEN_ALL)
    boxes = reader.run("""return [...document.querySelectorAll('.scroll > table')].map(table => [
        table.parentElement.previousElementSibling.textContent, table.tBodies[0].rows.length,
        [...table.tHead.rows[0].cells].every(heading => heading.querySelector('button'))])""")
    assert len(boxes) > 15 and boxes == [[f"{count} row{'s' * (count != 1)}.", count, True] for _, count, _ in boxes]


def test_a_figure_of_the_paper_is_saved_as_it_is(reader, page):
    file = reader.open(page).downloaded(".png", "[data-save-image='figure3.png']")
    assert (file.name, Image.open(file).size) == ("figure3.png", (2160, 10))
