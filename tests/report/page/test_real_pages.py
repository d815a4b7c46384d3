"""The pages of real runs and choices in Chromium and Firefox, against the tables beside them; and their commands."""

import base64
import gzip
import html
import re
import shutil
import sys

import pytest

import clustrobust
from project import command, read_rows
from report.page.driver import PHONE
from report.page.real import CELLS, GENES, IDS, page_of, table

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["genes", "samples", "cells"])
def test_a_choice_opens_on_its_answer_and_saves_its_members(reader, made, kind):
    results = getattr(made, kind)
    (row,) = read_rows(results / "tables" / "choice.tsv")
    reader.open(page_of(results))
    assert re.fullmatch(f"{row['clusters']} (modules|clusters) of {kind}", reader.texts("h1")[0])
    assert reader.texts(".source b") == [row["algorithm"], row["run"]]
    grades = [cluster["grade"] for cluster in table(results, "clusters")]
    assert reader.texts(".grades dt") == [
        f"{grades.count(word)} {word}" for word in ("stable", "doubtful", "dissolved")
    ]
    assert re.match(f"(All )?{grades.count('stable')} .* stable", reader.texts("#verdict .lead")[0])
    assert all(map(reader.is_in_view, ["h1", ".grades dd:last-child", "#answer svg", "[data-save]"]))
    saved, members = reader.saved("[data-save]"), table(results, "members")
    for column in ("item", "symbol", "cluster", "sign", "confidence", "reason"):
        assert [member[column] for member in saved] == [member[column] for member in members]


def test_no_structure_is_as_prominent(reader, made):
    assert reader.open(page_of(made.noise)).texts("h1") == ["No structure"]
    assert "no modules that are clearly better than chance" in reader.texts("#verdict")[0] and not reader.texts(
        ".grades"
    )
    assert (
        reader.is_in_view("#answer .definitions")
        and reader.is_in_view("#answer img")
        and not reader.texts("[data-save]")
    )
    reader.enter("#find", "g7")
    assert reader.rows("#found") == [["Chosen", "None: the data show no structure", ""]]


def test_a_search_by_any_name_gives_modules_confidence_and_partners(reader, made):
    members = table(made.genes, "members")
    assert len(members) > len(IDS)  # a gene is in two modules
    reader.open(page_of(made.genes))
    for typed, gene in (("yal040c", 3), (" cln3 ", 3), ("ENSG01", 4), ("sym1", 1), ("007", 2)):
        reader.enter("#find", typed)
        assert reader.texts("#found h3") == [f"SYM{gene} ({IDS[gene]})"]
    gene_rows = [row for row in members if row["item"] == "007"]
    assert reader.rows("#found")[0][1:] == [
        ", ".join(f"Module {row['cluster']}" for row in gene_rows),
        ", ".join(f"{float(row['confidence']):.2f}" for row in gene_rows),
    ]
    signs = {row["item"].lstrip("'"): int(row["sign"]) for row in members if row["cluster"] == gene_rows[0]["cluster"]}
    closest = GENES.loc[list(signs)].mul(signs, axis=0).T.corr()["007"].nlargest(6).index[1:]
    assert reader.texts("#found p a") == [f"SYM{IDS.index(name)} ({name})" for name in closest]
    reader.click("#found p a")
    assert reader.find("#find").get_property("value") == closest[0]
    reader.enter("#find", "g99")
    assert reader.rows("#found")[0][1] == "None: filtered out: constant"
    reader.enter("#find", "absent")
    assert "Nothing on this page has a name" in reader.find("#found").text


def test_a_module_has_its_own_view_whose_text_stays_text(reader, made):
    module = next(
        row["cluster"] for row in table(made.genes, "enrichment") if float(row["q"]) < 1e-6 and "=" in row["set"]
    )
    members = [row["item"] for row in table(made.genes, "members") if row["cluster"] == module]
    reader.open(page_of(made.genes)).click("#overview a", f"Module {module}")
    assert reader.is_in_view("#cluster h3") and reader.texts("#cluster h3") == [
        f"Module {module}: {len(members)} genes"
    ]
    assert f"{float(table(made.genes, 'clusters')[int(module) - 1]['stability']):.2f}" in reader.texts("#cluster dd")[0]
    assert "<b>=set" in reader.texts("#cluster td") and "SYM1 (<img src=x>)" in reader.texts("#cluster td")
    assert [row["item"] for row in reader.saved("#cluster button", "Save")] == members
    assert sorted(reader.copied("#cluster button", "ids").splitlines()) == sorted(members)
    assert "'=1+1" in members
    reader.back()
    assert reader.find("#cluster").text == ""


def test_other_levels_and_the_candidates_are_a_click_away(reader, made):
    reader.open(page_of(made.cells)).click("#answer a", "Finer")
    assert [row[1] for row in reader.rows("#overview")] == [row["size"] for row in table(made.cells, "finer/clusters")]
    reader.click("#answer a", "All candidates")
    assert reader.find("#candidates table").is_displayed()
    assert reader.texts("#candidates tbody th") == [row["candidate"] for row in table(made.cells, "candidates")]


def test_a_pasted_list_is_spread_over_the_clusters(reader, made):
    names = CELLS.obs_names
    reader.open(page_of(made.cells)).enter("#list", f"{names[0]}\r\n{names[1].lower()}, {names[2]} {names[-1]};\tnone")
    assert [row[:3] for row in reader.rows("#spread")] == [["Cluster 1", "3", "3%"], ["Cluster 3", "1", "3%"]]
    assert (
        "4 of 5 names found" in reader.find("#spread").text and "or not a marker: none." in reader.find("#spread").text
    )


def test_cells_are_coloured_by_cluster_confidence_or_label(reader, made):
    colours = "return new Set([...document.querySelectorAll('#overview circle')].map(e => e.getAttribute('fill'))).size"
    assert reader.open(page_of(made.cells)).run(colours) == 3 and reader.texts("#overview .key text")[1:] == list("123")
    for colour, count, key in (("confidence", 1, "0"), ("label/batch", 2, "a"), ("label/cell_type", 3, "type 2")):
        reader.enter("#pick-colour", colour)
        assert reader.run(colours) == count and key in reader.texts("#overview .key text")
    reader.click("#overview a", "Cluster 2")
    assert "Markers" in reader.texts("#cluster h4")
    assert next(row["gene"] for row in table(made.cells, "markers") if row["cluster"] == "2") in reader.texts(
        "#cluster td"
    )


def test_a_study_opens_on_its_troubles_and_findings_and_can_be_searched(reader, made):
    reader.open(page_of(made.study))
    troubles = reader.find("#troubles").text
    for words in ("limits.minutes_by_algorithm", "logs/yeast/sweep/slow.log", "--retry-failed", "Infinite values"):
        assert words in troubles
    assert "missing values, 1 in all" in troubles
    assert all(map(reader.is_in_view, ["#troubles", "#findings", "#findings .command"]))
    assert "the 90 most variable were kept" in reader.find("blockquote").text
    assert "standardised by gene" in reader.find("blockquote").text  # by `scale: rows` in the config

    run = read_rows(made.study / "tables" / "recommendations.tsv")[0]["run"]
    clusters, scores = (read_rows(made.study / kind / "yeast" / "ward.tsv.gz") for kind in ("memberships", "items"))
    reader.enter("#find", "YAL040C")
    expected = [
        "Ward",
        run,
        f"Cluster {clusters[3][run]}",
        f"Core {scores[3]['core']}",
        f"{float(scores[3]['robustness']):.2f}",
    ]
    assert reader.rows("#found") == [expected]
    reader.click("#found a", "Core")
    core = [row["item"] for row in scores if row["core"] == scores[3]["core"]]
    assert [row["item"].lstrip("'") for row in reader.saved("#cluster button", "Save")] == core
    reader.enter("#pick-clustering", "ward/run")
    assert [row["cluster"] for row in reader.saved("#pickers button")] == [row[run] for row in clusters]
    reader.enter("#find", next(row["item"] for row in clusters if not row[run]))
    assert "filtered out: not among the 90 most variable" in reader.find("#found").text


@pytest.mark.parametrize(
    ("kind", "theme"), [("genes", "dark"), ("samples", "light"), ("cells", "dark"), ("several", "light")]
)
def test_an_answer_fits_a_phone_and_axe_finds_nothing_serious(reader, made, kind, theme):
    view = f"#theme={theme}&cluster=1&find=1&list=g7&colour=confidence&open=candidates/{kind}"
    reader.open(page_of(getattr(made, kind)), view, PHONE)
    assert reader.run("return document.documentElement.scrollWidth") <= PHONE[0]
    assert not re.search("NaN|undefined|null", reader.find("#explore").text)
    assert (reader.cut_or_tiny(), reader.serious_faults()) == ([], [])


def test_a_printed_answer_has_every_module_and_candidate(reader, made):
    text = reader.open(page_of(made.genes)).printed()
    assert all(row["candidate"] in text for row in table(made.genes, "candidates"))
    assert all(f"Module {row['cluster']} {row['size']}" in text for row in table(made.genes, "clusters"))


def test_no_page_gives_away_a_folder_or_asks_for_the_network_and_each_has_its_own_title(made):
    titles = set()
    for results in vars(made).values():
        text = page_of(results).read_text(encoding="utf-8")
        titles.add(re.search("<title>(.*)</title>", text)[1])
        assert "default-src 'none'" in text and not re.search('(src|href)="(?!data:|#)', text)
        text += "".join(
            gzip.decompress(base64.b64decode(packet)).decode() for packet in re.findall('"(H4sI[^"]*)"', text)
        )
        text += (results / "figures" / "table1.tsv").read_text() if results == made.study else ""
        for secret in ("private", "my data", sys.prefix, "127.0.0.1"):
            assert secret not in re.sub('base64,[^"]*|H4sI[^"]*', "", text)
    assert len(titles) == 6


def commands_on(results):
    found = re.findall(r"<code>clustrobust (.*?)</code>", page_of(results).read_text(encoding="utf-8"))
    return list(map(html.unescape, found))


def test_every_command_on_a_studys_page_works(made, tmp_path):
    """The copy's own config still names the plug-in and the data where they were."""
    results = shutil.copytree(made.study, tmp_path / "moved")
    retry, choose, export, cores = commands_on(results)
    for line in (export, cores):
        command(results, line)
    run = read_rows(results / "tables" / "recommendations.tsv")[0]["run"]
    assert len((results / "lists" / "yeast-ward.gmt").read_text().splitlines()) == int(run.removeprefix("k="))
    assert (results / "lists" / "yeast-ward-cores.tsv").exists()
    swept = (results / "work" / "yeast" / "sweep" / "ward.json").read_bytes()
    assert "slow [timeout]" in command(results, retry, code=1)
    assert (results / "work" / "yeast" / "sweep" / "ward.json").read_bytes() == swept
    assert "modules, from the consensus of ward" in command(results, choose, code=1)
    sections = re.findall(r'<section id="(\w+)"', page_of(results).read_text(encoding="utf-8"))
    assert sections[:4] == ["verdict", "troubles", "answer", "findings"]
    assert commands_on(results)[0] == "choose --out . --retry-failed"
    assert "slow [timeout]" in command(results, commands_on(results)[0], code=1)


@pytest.mark.parametrize("kind", ["genes", "cells"])
def test_the_command_for_the_finer_level_gives_that_level(made, tmp_path, kind):
    results = shutil.copytree(getattr(made, kind), tmp_path / kind)
    finer, text = clustrobust.load(results).choice().finer, page_of(results).read_text(encoding="utf-8")
    command(
        results, html.unescape(re.search("the finer level the chosen one.*?<code>clustrobust (.*?)<", text, re.S)[1])
    )
    assert clustrobust.load(results).choice().labels.equals(finer.labels)
    assert f"<b>{finer.run}</b>" in page_of(results).read_text(encoding="utf-8")


def test_a_consensus_offers_no_command_for_its_levels_and_a_saved_page_offers_python(tmp_path, monkeypatch):
    choice = clustrobust.choose(GENES, algorithms="ward", settings={"ward": {"values": [2, 6, 90]}})
    assert choice.method == "consensus"
    choice.save(tmp_path)
    text = page_of(tmp_path).read_text(encoding="utf-8")
    assert "level the chosen one" not in text and set(re.findall(r"(\d+) candidates", text)) == {"3"}
    monkeypatch.chdir(tmp_path)
    exec(html.unescape(re.search(r"<code>(clustrobust\..*?)</code>", text)[1]))
    assert clustrobust.load("taken").choice().method == "single run"
