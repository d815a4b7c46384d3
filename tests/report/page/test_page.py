import html
import json
import re
import subprocess
import sys

import pytest

from clustrobust.cli.export import export
from clustrobust.plot.colours import HEAT_MAP_LIMIT
from clustrobust.plot.text import STATUS
from clustrobust.report.page import build, commands, methods
from clustrobust.report.tables import PathHider, ReportTables
from report.figures.made_up import CAUTION, ELEVEN, NO_GRAPH, make_results, set_transforms, skip_graphs, write_table
from report.page.pages import make_page


def section(page, name):
    content = re.search(f'<section id="{name}"[^>]*>(.*?)</section>', page.read_text(encoding="utf-8"), re.S)
    return content and " ".join(html.unescape(re.sub("<[^>]*>", " ", content[1])).split())


def test_the_most_stable_algorithm_comes_with_its_caution(tmp_path):
    outcomes = {("a", "average"): 0.99, ("a", "ward"): 0.8, ("a", "qt"): 0.2, ("a", "paraclique"): "single"}
    findings = section(make_page(tmp_path, ["a"], [name for _, name in outcomes], outcomes=outcomes), "findings")
    assert "least with Average (R = 0.99) and most with QT (R = 0.20)" in findings
    assert "R alone is no reason" in findings
    assert f"11 of its 11 runs: {CAUTION}" in findings
    assert "Only one run was made for Paraclique" in findings
    assert "Every sweep finished (4 of 4)" in findings


def test_single_runs_do_not_make_an_algorithm_the_most_stable(tmp_path):
    outcomes = {("a", "ward"): 0.8, ("b", "ward"): 0.8, ("a", "paraclique"): "single", ("b", "paraclique"): 0.7}
    findings = section(make_page(tmp_path, "ab", ["ward", "paraclique"], outcomes=outcomes), "findings")
    assert "least with Ward (mean R = 0.80) and most with Paraclique on 1 of 2 datasets (mean R = 0.70)" in findings


def test_identical_runs_are_marked_and_do_not_head_the_ranking(tmp_path):
    outcomes = {("a", "deaf"): 1.0, ("a", "ward"): 0.82, ("a", "qt"): 0.28}
    page = make_page(tmp_path, ["a"], [name for _, name in outcomes], outcomes=outcomes)
    assert "least with Ward (R = 0.82)" in section(page, "findings")
    assert "Every run had the same clusters for deaf" in section(page, "findings")
    assert re.search("Ward 0.82 11 0.80 .* QT 0.28 11 0.20 .* deaf trivial 1.00 11 1.00", section(page, "algorithms"))


def test_a_tie_names_both(tmp_path):
    outcomes = {("a", "ward"): 0.801, ("a", "som"): 0.799, ("a", "qt"): 0.2}
    page = make_page(tmp_path, ["a"], ["ward", "som", "qt"], outcomes=outcomes)
    assert "least with Ward and SOM (R = 0.80)" in section(page, "findings")


def test_failures_are_in_the_findings_and_the_methods(tmp_path):
    page = make_page(tmp_path, "abc", ["ward", "qt"], outcomes={("a", "qt"): "timeout"}, unreadable="c")
    for phrase in ("2 of 3 datasets could be used", "1 of 4 sweeps gave no result"):
        assert phrase in section(page, "findings")
    assert "The file is not there." in section(page, "troubles")
    assert "c (failed); QT on a (timed out)" in section(page, "methods")


def test_a_page_with_no_result_claims_none(tmp_path):
    page = make_page(tmp_path, ["a"], ["qt"], outcomes={("a", "qt"): "failed"}, scorecard=True)
    assert "says nothing about robustness" in section(page, "findings")
    assert "run once at each setting" not in section(page, "methods")


def test_optional_parts_appear_only_with_their_tables(tmp_path):
    plain = make_page(tmp_path / "plain", ["a"], ["ward", "qt"])
    assert section(plain, "paper") is None
    assert section(plain, "scorecard") is None
    assert "shuffled" not in section(plain, "findings") + section(plain, "methods")
    full = make_page(tmp_path / "full", ["a"], ["ward", "qt"], in_paper=["a"], baseline=True, scorecard=True)
    assert "or rose, for Ward." in section(full, "findings")
    assert "digitised" in section(full, "paper")
    for phrase in ("Our reconstruction", "1,000 genes", "QT (covolume): the hull is flat"):
        assert phrase in section(full, "scorecard")


def test_the_methods_give_the_settings_that_ran(tmp_path):
    make_results(tmp_path, "abc", ["ward", "qt"])
    made = {"a": [200, 210], "b": [20, 21], "c": [200, 210]}
    runs = [{"dataset": name, "algorithm": "ward", "run": f"k={k}"} for name, counts in made.items() for k in counts]
    write_table(tmp_path, "runs", runs)
    paragraph = methods.paragraph(
        ReportTables(tmp_path), {"versions": {"clustrobust": "9.9"}, "seed": 42}, scorecard=False
    )
    assert "clustrobust 9.9 (random seed 42)" in paragraph
    assert "Ward (k = 200, 210; on b, k = 20, 21)." in paragraph
    assert "QT" not in paragraph


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        (["seed=1", "seed=3"], "seed = 1, 3"),
        (
            [f"power={power},deep_split={split}" for power in (4, 6) for split in (1, 2)],
            "every combination of power = 4, 6 and deep_split = 1, 2",
        ),
        (
            ["start=1,glom=1", "start=2,glom=1", "start=1,glom=2"],
            "(start = 1, glom = 1), (start = 2, glom = 1) and (start = 1, glom = 2)",
        ),
        (["net__layers=[8, 4]", "net__layers=[8,2]"], "net__layers = [8, 4], [8,2]"),
    ],
)
def test_the_methods_describe_whatever_was_varied(tmp_path, runs, words):
    make_results(tmp_path, "a", ["wgcna"])
    write_table(tmp_path, "runs", [{"dataset": "a", "algorithm": "wgcna", "run": run} for run in runs])
    assert f"WGCNA ({words})." in methods.paragraph(
        ReportTables(tmp_path), {"versions": {}, "seed": 1}, scorecard=False
    )


def test_a_study_with_no_graph_shows_no_failure(tmp_path):
    page = make_page(tmp_path, "ab", ["ward", "qt"])
    skip_graphs(tmp_path, "ab")
    build.render(tmp_path, scorecard=False)
    assert section(page, "datasets").count(f"Graph Not built. {NO_GRAPH}") == 2
    assert "Every sweep finished (4 of 4)" in section(page, "findings")
    assert "correlation graph" not in section(page, "methods")
    for markup in ('class="failed"', 'class="attention"', 'class="scan"'):
        assert markup not in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("transforms", "noun", "definition"),
    [
        (["log2", "none"], "gene", "an item is one gene"),
        (["pca", "embedding"], "cell", "an item is one cell"),
        (["log2", "pca"], "item", "an item is a gene or, in a single-cell dataset, a cell"),
    ],
)
def test_the_page_defines_robustness_first_and_uses_the_studys_noun(tmp_path, transforms, noun, definition):
    page = make_page(tmp_path, "ab", ["ward", "qt"], baseline=True)
    set_transforms(tmp_path, *transforms)
    build.render(tmp_path, scorecard=True)
    findings = section(page, "findings")
    assert findings.index("Robustness (R)") < re.search(r"\bR\b", findings).start() < findings.index("R = ")
    assert f"put the same {noun}s together" in findings and definition in findings
    assert f"{noun.capitalize()}s clustered" in section(page, "algorithms")
    if noun == "cell":
        for name in ("findings", "algorithms", "datasets", "scorecard", "methods"):
            assert not re.search(r"\b(gene|sample)s?\b", section(page, name)), name


def test_the_scripts_get_their_constants_from_python(tmp_path):
    text = make_page(tmp_path, "a", ["qt"]).read_text(encoding="utf-8")
    constants = json.loads(re.search('<script id="data"[^>]*>(.*?)</script>', text)[1])["constants"]
    assert constants["HEAT_MAP_LIMIT"] == HEAT_MAP_LIMIT
    names = re.search("const { (.*) }", (build.HERE / "scripts" / "constants.js").read_text())[1]
    assert names.split(", ") == list(constants)


def test_the_page_is_built_without_matplotlib():
    code = "import sys, clustrobust.report.page.build; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_names_are_escaped_and_the_bytes_repeat(tmp_path):
    name = '</script><img src="x">'
    page = make_page(tmp_path, [name], ["ward", name], in_paper=[name], baseline=True, scorecard=True)
    first = page.read_bytes()
    assert b'<img src="x">' not in first
    assert first.count(b"<script") == first.count(b"</script>") == 3
    build.render(tmp_path, scorecard=True)
    assert page.read_bytes() == first


def test_a_failed_baseline_is_shown_as_failed(tmp_path):
    page = make_page(tmp_path, ["a"], ["ward", "qt"], baseline=True)
    ward, qt = ReportTables(tmp_path).rows("baseline")
    write_table(tmp_path, "baseline", [ward, qt | {"status": "timeout", "robustness": None, "reason": "Too slow."}])
    build.render(tmp_path, scorecard=False)
    findings = section(page, "troubles") + section(page, "findings")
    for phrase in (
        "The shuffled data gave no result for QT",
        "On shuffled data, 1 sweep gave no",
        "QT on a, shuffled",
        "Too slow.",
    ):
        assert phrase in findings
    assert STATUS["timeout"] in section(page, "algorithms")


@pytest.mark.parametrize(
    ("datasets", "algorithms", "shown"),
    [("a", ["ward", "qt"], "13"), ("a", ELEVEN, "123"), ("ab", ELEVEN, "12345")],
)
def test_only_figures_that_say_something_are_shown_and_in_order(tmp_path, datasets, algorithms, shown):
    assert (
        "".join(re.findall(r"figures/figure(\d)", section(make_page(tmp_path, datasets, algorithms), "figures")))
        == shown
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/data/a.tsv, line 3: see '/tmp/x1/log.txt'", "a.tsv, line 3: see 'log.txt'"),
        ("/mnt/Ann Lee/my data/raw/a.tsv is empty", "a.tsv is empty"),
        ("--script=/opt/tools/run.R {input}", "--script=run.R {input}"),
        ("logs/a/b.log, YAL040C/CLN3/x, 1 / 2 and https://example.org/geo/a", None),
    ],
)
def test_absolute_paths_are_cut_to_their_last_names(text, shown):
    assert PathHider([{"sources": ["/mnt/Ann Lee/my data/b.tsv"]}])({"key": [text, 1]}) == {"key": [shown or text, 1]}


@pytest.mark.parametrize("name", ["-x", "a b; $(rm *)", "it's"])
def test_a_name_in_a_command_stays_one_word(name):
    words = subprocess.check_output(
        ["sh", "-c", "printf '%s\\n' " + commands.export(name, name)], text=True
    ).splitlines()
    assert export.make_context("export", words[2:]).params["dataset"] == name


def test_a_study_opens_on_the_papers_claims_with_the_caveat_beside_them(tmp_path):
    page = make_page(tmp_path, ["GDS2267", "b"], ["ward"], in_paper=["GDS2267"], outcomes={("b", "ward"): "failed"})
    assert re.findall(r'<section id="(\w+)"', page.read_text(encoding="utf-8"))[:3] == [
        "claims",
        "troubles",
        "findings",
    ]
    claims = section(page, "claims")
    assert (
        "1 held, 0 failed" in claims and "A claim about GDS2267 holds" in claims and "1 step without a result" in claims
    )
    for name in ("claims", "findings", "figures", "paper"):
        assert re.search("used GDS2267.* to choose our defaults", section(page, name)), name


def test_a_mean_says_when_it_rests_on_fewer_datasets_than_its_row(tmp_path):
    make_page(tmp_path, "abc", ["paraclique"])
    results = ReportTables(tmp_path)
    for table, column in (("robustness", "adjusted"), ("runs", "silhouette")):
        write_table(
            tmp_path, table, [row | {column: 0.64 if row["dataset"] == "a" else None} for row in results.rows(table)]
        )
    build.render(tmp_path)
    assert section(tmp_path / "report.html", "algorithms").count("0.64 on 1 of 3") == 2
