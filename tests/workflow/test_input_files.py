"""What `clustrobust run` says of its input and its results, and what it fetches to read them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from clustrobust.data.expression import Expression
from geo_server import Reply, geo_server, platform_file, series_file
from project import Project
from support import CASES, planted

pytestmark = pytest.mark.slow


def run(folder, *arguments):
    command = [Path(sys.executable).with_name("clustrobust"), "run", *arguments, "--out", "out", "--no-graph"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout


def test_a_giant_cluster_is_named_beside_its_score(tmp_path):
    output = run(tmp_path, CASES / "one_module.tsv", "--algorithms", "wgcna")
    assert re.search(r"^one_module +wgcna +ok .* 1\.000 .*one cluster holds most items", output, re.MULTILINE)


def test_the_summary_comes_before_the_first_sweep_and_again_when_nothing_is_to_be_done(tmp_path):
    project = Project(tmp_path)
    project.add_command("blocks")
    (tmp_path / "study.yaml").write_text(json.dumps({key: project.config[key] for key in ("settings", "algorithms")}))
    project.set_mood("blocks", "raise")
    for _ in range(2):
        output = run(tmp_path, CASES / "htseq_merged.tsv", "--config", "study.yaml")
        assert output.count("Rows left out as totals") == 1
        places = [output.index(text) for text in ("120 genes x 8 samples", "Warning: Rows", "licence server is down")]
        assert places == sorted(places)


def test_a_refusal_keeps_its_way_out(tmp_path):
    assert "--samples 'LFQ intensity *'" in run(tmp_path, CASES / "maxquant.txt", "--algorithms", "ward")


def test_a_file_that_the_server_gzipped_again(tmp_path):
    project = Project(tmp_path)
    project.list_datasets(("GDS9002", "GDS9002", 0.8))
    reply = Reply((CASES / "twice_gzipped.soft.gz").read_bytes(), headers={"Content-Encoding": "gzip"})
    with geo_server({"GDS9002": reply}) as geo:
        project.config["geo"] = {"base_url": geo.base_url}
        project.run("results/sheet/work/GDS9002/prepare.json")
    metadata = json.loads((project.results / "work" / "GDS9002" / "prepare.json").read_text())["facts"]
    assert (metadata["items"], metadata["samples"], metadata["transform"]) == (120, 8, "none")


@pytest.mark.parametrize("served_as", ["GPL90", "GPL90_family"])
def test_symbols_are_fetched_by_the_platforms_accession(tmp_path, served_as):
    project, target = Project(tmp_path), "results/sheet/work/GSE5/prepare.json"
    project.list_datasets(("GSE5", "GSE5", "GPL90"), columns=("dataset", "source", "symbols"))
    files = {"GSE5": series_file("GSE5", planted(0)[0]), served_as: platform_file("GPL90", {"p1_at": "TFC3"})}
    with geo_server(files) as geo:
        project.config["geo"] = {"base_url": geo.base_url}
        project.run(target)
        assert not project.planned(target)
    assert Expression.load(project.results / "work" / "GSE5" / "expression.npz").symbols[:2] == ["", "TFC3"]


def test_an_edited_table_of_symbols_is_read_again(tmp_path):
    project, target = Project(tmp_path), "results/sheet/work/own/prepare.json"
    project.list_datasets(("own", CASES / "one_module.tsv", "names.csv"), columns=("dataset", "source", "symbols"))
    for symbol in ("TFC3", "VPS8"):
        (tmp_path / "names.csv").write_text(f"id,symbol\nGENE0001,{symbol}\n")
        project.run(target)
        assert Expression.load(project.results / "work" / "own" / "expression.npz").symbols[0] == symbol
