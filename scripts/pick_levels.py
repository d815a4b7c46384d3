"""Makes a dataset's gene modules or takes the user's, measures their stability, and writes their tables."""

from pathlib import Path
from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.io.given_clusters import clusters_of_genes
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.output import answer_output, write_gene_lists
from clustrobust.selection.genes.steps import load_scores, save_levels
from clustrobust.selection.genes.verdict import Evidence
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(
    matrix: Path,
    adjusted: Path,
    planned: Path,
    weighed: Path,
    scored: Path,
    algorithms: list[str],
    constraints: dict[str, Any],
    clusters: str | None,
    threads: int,
    plugin_folder: Path,
    modules: Path,
    folder: Path,
) -> Metadata:
    scores = load_scores(matrix, adjusted, planned, scored, algorithms, threads, plugin_folder)
    evidence = Evidence(**Status.load(weighed).metadata)
    data = Expression.load(matrix)
    if clusters:
        answer = scores.graded(clusters_of_genes(clusters, data.items, data.symbols), evidence, progress)
    else:
        answer = scores.answer(evidence, Constraints(**constraints), progress)
    save_levels(modules, answer.modules)
    metadata = answer_output(answer, scores, data).write("pick_levels", folder)
    write_gene_lists(folder, answer.modules, metadata, data)
    return metadata


serve(main)
