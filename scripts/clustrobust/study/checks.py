"""Mistakes in what `choose` is asked, found before any clustering and before an earlier answer is touched.

The workflow imports this while it plans, so whatever needs numpy is imported where it is used.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from clustrobust._utils.hashing import digest
from clustrobust.algorithms.candidates import check_take
from clustrobust.errors import ClustrobustError, InputError
from clustrobust.files import checksum, rows_if_readable
from clustrobust.io.conditions import deciding_columns
from clustrobust.io.gene_sets import read_gene_sets
from clustrobust.io.sample_table import read_sample_table
from clustrobust.selection.constraints import Constraints
from clustrobust.store.layout import STEPS, steps_for
from clustrobust.store.status import Status
from clustrobust.study.config import Study


def check_options(study: Study) -> None:
    if take := Constraints(**study.constraints).take:
        folder = STEPS[steps_for(study.items)[0]].folder
        tables = (study.layout.work / dataset / folder / "candidates.tsv" for dataset in study.datasets)
        scored = {row.get("candidate", "") for table in tables for row in rows_if_readable(table)}
        check_take(take, list(study.candidates.values()), study.items, scored)


def check_files(study: Study) -> None:
    """Raise if a file of gene sets, a sample table or a file of labels cannot be read."""
    if study.items != "genes":
        for file in {file for dataset in study.datasets for file in study.label_files(dataset)}:
            read_sample_table(file)
        return
    for file in study.batch_files:
        read_sample_table(file)
    for path in filter(None, {study.annotation(dataset, "gene_sets") for dataset in study.datasets}):
        read_gene_sets(path)
    for path in filter(None, {study.annotation(dataset, "sample_table") for dataset in study.datasets}):
        deciding_columns(read_sample_table(path), study.listed("condition"))


def annotations_of(study: Study, dataset: str) -> dict[str, Any]:
    """The arguments of `check_annotations`."""
    own: dict[str, Any]
    if study.items == "genes":
        own = {"table": study.annotation(dataset, "sample_table"), "condition": study.listed("condition")}
    else:
        own = {"labels": study.labels(dataset)}
    return own | {"batch": study.listed("batch")}


def check_against_earlier_work(study: Study, to_run: Collection[Path]) -> None:
    """Raise now what a job would raise later, judging by the earlier results that are not `to_run` again."""
    from clustrobust.data.annotations import check_annotations

    layout, refusals = study.layout.absolute(), []
    for dataset in study.datasets:
        prepared = layout.status("prepare", dataset)
        if prepared not in to_run and Status.find(prepared):
            check_annotations(prepared, annotations_of(study, dataset))
        if study.constraints and layout.status(steps_for(study.items)[0], dataset) in to_run:
            try:
                _pick_from_earlier_scores(study, dataset, to_run)
            except InputError as error:
                refusals.append(error)
            except ClustrobustError:
                pass  # no algorithm has a result, which is for the job to record
    if len(refusals) == len(study.datasets):
        raise refusals[0]


def _pick_from_earlier_scores(study: Study, dataset: str, to_run: Collection[Path]) -> None:
    layout, constraints = study.layout.absolute(), Constraints(**study.constraints)
    names = [algorithm.name for algorithm in study.candidates.values()]
    work = layout.work / dataset
    if study.items == "genes":
        weighed = layout.status("weigh_evidence", dataset)
        if weighed not in to_run and Status.load(weighed).ok:
            from clustrobust.selection.genes.steps import load_scores
            from clustrobust.selection.genes.verdict import Evidence, candidate_table, pick_levels

            statuses = layout.status("adjust_samples", dataset), layout.status("plan_folds", dataset)
            scores = load_scores(work / "adjusted.npz", *statuses, work / "score_candidates", names)
            evidence = Evidence(**Status.load(weighed).metadata)
            pick_levels(candidate_table(scores.candidates, constraints), constraints.on_candidates, evidence.verdict)
    elif not any(layout.status("resample_groups", dataset, name) in to_run for name in study.candidates):
        from clustrobust.selection.clusters import pick
        from clustrobust.selection.steps import STEPS_BY_ITEMS

        steps = STEPS_BY_ITEMS[study.items]
        pick(steps.judge(steps.load(work / "resample_groups", names)[0]), constraints)


def design_hash(study: Study, dataset: str) -> str | None:
    """A hash of the sample table's columns that give conditions and batches, so that a new trait re-runs nothing."""
    if (path := study.annotation(dataset, "sample_table")) is None:
        return None
    try:
        return digest(deciding_columns(read_sample_table(path), study.listed("condition"), study.listed("batch")))
    except (ClustrobustError, OSError, ModuleNotFoundError):  # a bare Snakemake cannot read a workbook
        return str(checksum(path))
