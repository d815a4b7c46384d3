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
from clustrobust.io.sample_headings import is_batch_heading
from clustrobust.io.sample_table import label_file, read_sample_table
from clustrobust.selection.constraints import Constraints, survival_columns
from clustrobust.store.layout import STEPS, steps_for
from clustrobust.store.status import Status
from clustrobust.study.config import Study


def check_options(study: Study, *, grading: bool) -> None:
    """`grading` says that the target is `grade`, and not `choose`."""
    choose = study.config["choose"]
    if grading and "clusters" not in choose:
        raise InputError("grade needs your clusters. Give --clusters, or `clusters` in the config's section `choose`.")
    if not grading and "clusters" in choose:
        raise InputError("The config has clusters to grade. Run the target `grade`, or remove `choose.clusters`.")
    if grading and (others := [*study.constraints, *(["within"] if study.within else [])]):
        raise InputError(f"grade takes your clusters as they are, so remove `choose.{others[0]}` from the config.")
    if columns := study.applicable("survival"):
        survival_columns(columns)
    folder = STEPS[steps_for(study.items)[0]].folder
    for constraints in (study.constraints, _first_constraints(study)):
        if take := Constraints(**constraints).take:
            tables = (study.layout.work / dataset / folder / "candidates.tsv" for dataset in study.datasets)
            scored = {row.get("candidate", "") for table in tables for row in rows_if_readable(table)}
            check_take(take, list(study.candidates.values()), study.items, scored)


def _first_constraints(study: Study) -> dict[str, Any]:
    """Those on the clustering of the whole dataset."""
    return (
        {name: value for name, value in study.within.items() if name != "cluster"}
        if study.within
        else study.constraints
    )


def check_files(study: Study) -> None:
    """Raise if a file of gene sets, a sample table or a file of labels cannot be read."""
    if study.items != "genes":
        for file in {file for dataset in study.datasets for file in study.label_files(dataset)}:
            read_sample_table(file)
        return
    for file in (*study.batch_files, *study.cluster_files):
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
        survival = study.applicable("survival")
        own = {"labels": study.labels(dataset), "survival": survival_columns(survival) if survival else None}
    return own | {"batch": study.listed("batch"), "clusters": study.applicable("clusters")}


def check_against_earlier_work(study: Study, to_run: Collection[Path]) -> None:
    """Raise now what a job would raise later, judging by the earlier results that are not `to_run` again."""
    from clustrobust.data.annotations import check_annotations

    layout, refusals = study.layout.absolute(), []
    for dataset in study.datasets:
        prepared = layout.status("prepare", dataset)
        if prepared not in to_run and Status.find(prepared):
            check_annotations(prepared, annotations_of(study, dataset))
        if (study.constraints or study.within) and layout.status(steps_for(study.items)[0], dataset) in to_run:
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
        from clustrobust.selection.points import Points
        from clustrobust.selection.steps import STEPS_BY_ITEMS, build_answer

        def answer(points: str, step: str, limits: Constraints) -> Any:
            clusterings = STEPS_BY_ITEMS[study.items].load(work / step, names)[0]
            return build_answer(Points.load(work / points), {}, clusterings, limits)

        whole = answer("points.npz", "resample_groups", Constraints(**_first_constraints(study)))
        if study.within:
            whole.subset(study.within["cluster"])
            if not any(layout.status("resample_within", dataset, name) in to_run for name in study.candidates):
                answer("points.within.npz", "resample_within", constraints)


def design_hash(study: Study, dataset: str) -> str | None:
    """A hash of the sample table's columns that give conditions and batches, so that a new trait re-runs nothing."""
    if (path := study.annotation(dataset, "sample_table")) is None:
        return None
    try:
        return digest(deciding_columns(read_sample_table(path), study.listed("condition"), study.listed("batch")))
    except (ClustrobustError, OSError, ModuleNotFoundError):  # a bare Snakemake cannot read a workbook
        return str(checksum(path))


def columns_hash(study: Study, dataset: str, *, for_answer: bool = False) -> str:
    """A hash of what the tables of labels say of the named batches, so that another label re-runs no clustering.

    `for_answer` adds what the answer's tables need: the columns that look like batches, and the clusters to grade.
    """
    headings = [*study.listed("batch"), *(study.listed("clusters") if for_answer else ())]
    contents: list[Any] = [headings]
    for path in filter(None, map(label_file, study.labels(dataset))):
        try:
            table = read_sample_table(path)
        except (ClustrobustError, OSError, ModuleNotFoundError):  # a bare Snakemake cannot read a workbook
            contents.append(checksum(path))
            continue
        names = [name for heading in headings for name in table.headed(heading)]
        if names := names + [name for name in table.columns if for_answer and is_batch_heading(name)]:
            contents.append({name: table.columns[name] for name in [*table.naming_columns(), *names]})
    return digest(contents)
