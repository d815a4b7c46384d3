"""Results folders of real runs and choices, whose pages the browser tests open."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import clustrobust
from cell_files import made_up_cells, write_h5ad
from project import Project, command, read_rows
from support import planted

CHOICES = ("genes", "several", "samples", "cells", "noise")
IDS = [
    "=1+1",
    "<img src=x>",
    "007",
    "YAL040C/CLN3",
    "ENSG01.5",
    "ADE5,7",
    "tL(CAA)A",
    *(f"g{number}" for number in range(7, 100)),
]
GENES = pd.DataFrame(planted(0, groups=4, size=20, samples=12, loose=20)[0], IDS).rename(columns="s{}".format)
GENES.iloc[-1] = 0
GENES.iloc[71:80] = GENES.iloc[70]  # partners that are tied
NOISE = GENES.apply(np.random.default_rng(0).permutation, axis=1, result_type="broadcast")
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


def make_choice(folder, name, arguments, **settings):
    (folder / f"{name}.json").write_text(json.dumps({"algorithms": list(settings), "settings": settings}))
    command(folder, f"choose {arguments} --config {name}.json --out {name}")


def write_inputs(folder):
    write_genes(folder / "genes.tsv")
    write_genes(folder / "second.tsv", GENES + np.random.default_rng(1).normal(0, 0.3, GENES.shape))
    write_genes(folder / "shuffled.tsv", NOISE)
    sets = [
        ["<b>=set", "first group", *IDS[:20]],
        ["HALLMARK_DNA_REPAIR", "https://www.gsea-msigdb.org/gsea/msigdb/cards/HALLMARK_DNA_REPAIR", *IDS[20:40]],
    ]
    (folder / "sets.gmt").write_text("".join("\t".join(fields) + "\n" for fields in sets))
    pd.DataFrame({"dose": GENES.iloc[40:60].mean()}).to_csv(folder / "traits.csv", index_label="sample")

    samples = GENES[:60].T.rename(index="gene_{}".format)
    # It lies between two clusters, and is uncertain.
    samples["g59"] = 0.51 * samples.iloc[:, 20:40].mean(axis=1) + 0.49 * samples.iloc[:, 40:59].mean(axis=1)
    samples.to_csv(folder / "samples.tsv", sep="\t", index_label="gene")
    number = np.arange(60)
    labels = {"plate": number // 20, "diagnosis": np.where(number < 20, "luminal", "basal")}
    labels |= {"months": 1 + number * 7 % 50, "dead": number % 2}
    pd.DataFrame(labels, samples.columns).to_csv(folder / "labels.csv", index_label="sample")
    write_h5ad(folder / "cells.h5ad", CELLS)


def make_all(folder):
    """The study, and each of CHOICES in a folder of its name. The noise is saved from Python."""
    folder.mkdir(parents=True)
    write_inputs(folder)
    ward = {"values": [2, 6, 12]}
    blocks = {"command": ["awk", "-v", "out={output}", OVERLAPPING, "{input}"], "values": [1]}
    of_genes = "--gene-sets sets.gmt --sample-table traits.csv"
    of_samples = "samples.tsv --items samples --labels labels.csv --survival months,dead"
    jobs = [
        lambda: make_choice(folder, "several", f"genes.tsv second.tsv shuffled.tsv {of_genes}", ward={"values": [6]}),
        lambda: make_study(folder / "study"),
        lambda: make_choice(folder, "genes", f"genes.tsv {of_genes} --take blocks", ward=ward, blocks=blocks),
        lambda: make_choice(folder, "samples", of_samples, ward={"values": [3]}),
        lambda: make_choice(
            folder, "cells", "cells.h5ad --labels cell_type --batch batch", leiden={"values": [0.2, 2]}
        ),
    ]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: job(), jobs))
    clustrobust.choose(NOISE, algorithms="ward", settings={"ward": ward}).save(folder / "noise", "noise")


def page_of(results):
    return results / "report.html"


def table(results, name, dataset=None):
    return read_rows(results / "choice" / (dataset or results.name) / f"{name}.tsv")
