"""Writing an answer's tables and gene lists."""

from itertools import zip_longest
from pathlib import Path

from clustrobust.choice.genes.answer import Answer
from clustrobust.choice.genes.folds import Folds
from clustrobust.choice.genes.modules import members_of
from clustrobust.choice.writing import emptied, write_by_level
from clustrobust.data.expression import Expression
from clustrobust.files import write_tsv
from clustrobust.folder.frames import write_frame
from clustrobust.folder.steps import LEVELS
from clustrobust.metrics.gene_lists import write_background, write_gmt


def write_answer(folder: Path, answer: Answer, data: Expression, folds: Folds) -> None:
    for name in ("members", "clusters", "eigengenes"):
        write_by_level(folder, f"{name}.tsv", {level: getattr(own, name) for level, own in answer.levels.items()})
    for level, within in LEVELS.items():
        path = emptied(folder / within / "modules.gmt")
        if row := answer.row(level):
            modules = [data.rows[genes] for genes in members_of(answer.levels[level].modules)]
            write_gmt(path, modules, data, row["candidate"])
    write_background(folder / "background.txt", data)
    write_frame(folder / "candidates.tsv", answer.candidates)
    write_tsv(folder / "folds.tsv", ["sample", "fold"], zip_longest(data.samples, (fold + 1 for fold in folds.folds)))
