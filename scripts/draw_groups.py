"""Draws the evidence and consensus of a dataset's samples, or the tree of its cells."""

from pathlib import Path

import pandas as pd

from clustrobust.report.figures.choice import draw_consensus, draw_evidence, draw_tree
from clustrobust.selection.stored import write_empty
from clustrobust.store.dataframes import read_frame
from clustrobust.store.layout import STEPS
from clustrobust.store.status import Status
from clustrobust.study.worker import serve


def main(items: str, dataset: str, picked: Path, folder: Path) -> None:
    for file in STEPS["draw_groups"].files(folder):
        write_empty(file)
    if items == "cells":
        draw_tree(folder / "tree.png", read_frame(folder / "tree.tsv"), dataset)
        return
    candidates, members, table = (read_frame(folder / f"{name}.tsv") for name in ("candidates", "members", "consensus"))
    consensus = pd.DataFrame(table.iloc[:, 1:].to_numpy(float), table["item"], table["item"].tolist())
    levels = Status.load(picked).metadata["levels"]
    shown = levels["chosen"]["source"] if levels else candidates["candidate"].iloc[0]
    draw_evidence(folder / "evidence.png", candidates, dataset)
    draw_consensus(folder / "consensus.png", consensus, members.set_index("item")["cluster"], f"{dataset}: {shown}")


serve(main)
