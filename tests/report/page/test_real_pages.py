"""The pages of real runs and choices in Chromium and Firefox, against the tables beside them; and their commands."""

import base64
import gzip
import html
import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import clustrobust
from cell_files import made_up_cells, write_h5ad
from project import Project, command, read_rows
from report.page.driver import PHONE
from support import planted

pytestmark = pytest.mark.slow

IDS = ["=1+1", "<img src=x>", "007", "YAL040C/CLN3", "ENSG01.5", *(f"g{number}" for number in range(5, 100))]
GENES = pd.DataFrame(planted(0, groups=4, size=20, samples=12, loose=20)[0], IDS).rename(columns="s{}".format)
GENES.iloc[-1] = 0
CELLS = made_up_cells()
# Each twenty rows are a cluster, and the third row is in two.
OVERLAPPING = r"""NR > 1 { print (NR == 4 ? "0|1" : int((NR - 2) / 20)) > out }"""


def write_genes(path, matrix=GENES):
    matrix.assign(symbol=[f"SYM{number}" for number in range(len(matrix))]).to_csv(path, sep="\t", index_label="gene")


def make_study(folder):
    """By Snakemake itself, with a plug-in that passes its own time limit."""
    project = Project(folder, algorithms=["ward"], settings={"ward": {"values": [4, 5]}}, graph={"enabled": False})
    project.config |= {"scale": "rows", "limits": {"minutes_by_algorithm": {"slow": 0.02}}}
    project.add_command("slow")
    project.set_mood("slow", "hang")
    write_genes(folder / "yeast.tsv", GENES.assign(s0=GENES["s0"].mask(GENES.index == "g50", np.inf)))
    project.list_datasets(("yeast", folder / "yeast.tsv", 90), columns=("dataset", "source", "top"))
    project.run()
    return project.results


def make_choice(folder, source, options, **settings):
    (folder / f"{source}.json").write_text(json.dumps({"algorithms": list(settings), "settings": settings}))
    name = source.partition(".")[0]
    command(folder, f"choose {source} --config {source}.json --out {name} {options}")
    return folder / name


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "my data"
    folder.mkdir()
    write_genes(folder / "genes.tsv")
    write_genes(
        folder / "noise.tsv", GENES.apply(np.random.default_rng(0).permutation, axis=1, result_type="broadcast")
    )
    GENES[:60].T.rename(index="gene_{}".format).to_csv(folder / "samples.tsv", sep="\t", index_label="gene")
    (folder / "sets.gmt").write_text("\t".join(["<b>=set", "first group", *IDS[:20]]) + "\n")
    write_h5ad(folder / "cells.h5ad", CELLS)
    ward = {"values": [2, 6, 12]}
    blocks = {"command": ["awk", "-v", "out={output}", OVERLAPPING, "{input}"], "values": [1]}
    jobs = {
        "study": lambda: make_study(folder / "study"),
        "genes": lambda: make_choice(
            folder, "genes.tsv", "--gene-sets sets.gmt --take blocks", ward=ward, blocks=blocks
        ),
        "noise": lambda: make_choice(folder, "noise.tsv", "", ward=ward),
        "samples": lambda: make_choice(folder, "samples.tsv", "--items samples", ward={"values": [3]}),
        "cells": lambda: make_choice(
            folder, "cells.h5ad", "--labels cell_type --batch batch", leiden={"values": [0.2, 2]}
        ),
    }
    with ThreadPoolExecutor(2) as pool:
        return SimpleNamespace(**dict(zip(jobs, pool.map(lambda job: job(), jobs.values()), strict=True)))


def page_of(results):
    return results / "report.html"


def table(results, name):
    return read_rows(results / "choice" / results.name / f"{name}.tsv")


@pytest.mark.parametrize("kind", ["genes", "samples", "cells"])
def test_a_choice_opens_on_its_answer_and_saves_its_members(reader, made, kind):
    results = getattr(made, kind)
    (row,) = read_rows(results / "tables" / "choice.tsv")
    reader.open(page_of(results))
    assert re.fullmatch(f"{row['clusters']} (modules|clusters) of {kind}", reader.texts("h1")[0])
    assert reader.texts(".lead b") == [row["algorithm"], row["run"]]
    assert all(map(reader.is_in_view, ["h1", "#answer .definitions", "#answer canvas", "[data-save]"]))
    saved, members = reader.saved("[data-save]"), table(results, "members")
    for column in ("item", "symbol", "cluster", "sign", "reason"):
        assert [member[column] for member in saved] == [member[column] for member in members]
    from_page, from_file = ([float(member["confidence"] or "nan") for member in rows] for rows in (saved, members))
    assert from_page == pytest.approx(from_file, abs=5e-4, nan_ok=True)


def test_no_structure_is_as_prominent(reader, made):
    assert reader.open(page_of(made.noise)).texts("h1") == ["No structure"]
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
    assert "No id or symbol contains" in reader.find("#found").text


def test_a_module_has_its_own_view_whose_text_stays_text(reader, made):
    module = next(row["cluster"] for row in table(made.genes, "enrichment") if float(row["q"]) < 1e-6)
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
    assert "4 of 5 names found" in reader.find("#spread").text and "Not in cells: none." in reader.find("#spread").text


def test_cells_are_coloured_by_cluster_confidence_or_label(reader, made):
    colours = """const canvas = document.querySelector('#overview canvas');
        return new Set(new Uint32Array(canvas.getContext('2d').getImageData(0, 0, 800, 600).data.buffer)).size - 1"""
    assert reader.open(page_of(made.cells)).run(colours) == 3
    for colour, count, key in (("confidence", 1, "none"), ("label/batch", 2, "a"), ("label/cell_type", 3, "type 2")):
        reader.enter("#pick-colour", colour)
        assert reader.run(colours) == count and key in reader.texts("#overview .key span")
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
    ("kind", "theme"), [("genes", "dark"), ("samples", "light"), ("cells", "dark"), ("cells", "light")]
)
def test_an_answer_fits_a_phone_and_axe_finds_nothing_serious(reader, made, kind, theme):
    view = f"#theme={theme}&cluster=1&find=1&list=g7&colour=confidence&open=candidates/{kind}"
    reader.open(page_of(getattr(made, kind)), view, PHONE)
    assert reader.run("return document.documentElement.scrollWidth") <= PHONE[0]
    assert not re.search("NaN|undefined|null", reader.find("#explore").text)
    assert reader.serious_faults() == []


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
    assert len(titles) == 5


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
    assert sections[:4] == ["troubles", "answer", "findings", "explore"]
    assert commands_on(results)[0] == "choose --out . --retry-failed"
    assert "slow [timeout]" in command(results, commands_on(results)[0], code=1)


def test_the_command_on_an_answers_page_works(made, tmp_path):
    results = shutil.copytree(made.cells, tmp_path / "cells")
    (take,) = commands_on(results)
    printed = command(results, take)
    assert f"from {take.partition('--take=')[2]}" in printed and "3 clusters of cells" not in printed
    assert clustrobust.load(results).tables["choice"]["run"].tolist() == ["resolution=2"]
    assert "<b>resolution=2</b>" in page_of(results).read_text(encoding="utf-8")
