"""Draws the evidence and consensus of a dataset's samples, or the tree of its cells."""

from pathlib import Path

import pandas as pd

from clustrobust.report.figures.choice import draw_consensus, draw_evidence, draw_tree
from clustrobust.selection.stored import write_empty
from clustrobust.store.dataframes import read_frame
from clustrobust.store.layout import STEPS
from clustrobust.study.worker import serve


def main(items: str, dataset: str, folder: Path) -> None:
    for file in STEPS["draw_groups"].files(folder):
        write_empty(file)
    if items == "cells":
        draw_tree(folder / "tree.png", read_frame(folder / "tree.tsv"), dataset)
        return
    candidates, members, table = (read_frame(folder / f"{name}.tsv") for name in ("candidates", "members", "consensus"))
    shown = candidates["candidate"][(candidates["level"] == "chosen").idxmax()]  # the first row, if none was chosen
    consensus = pd.DataFrame(table.iloc[:, 1:].to_numpy(float), table["item"], table["item"].tolist())
    draw_evidence(folder / "evidence.png", candidates, dataset)
    draw_consensus(folder / "consensus.png", consensus, members.set_index("item")["cluster"], f"{dataset}: {shown}")


serve(main)
