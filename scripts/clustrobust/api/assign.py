"""Applying the answer in a results folder to a file of new samples, for `clustrobust assign`."""

from pathlib import Path
from typing import Any

import numpy as np

from clustrobust.api._clustering import one_thread
from clustrobust.api.load import open_results
from clustrobust.data.expression import Expression
from clustrobust.data.prepare import new_samples
from clustrobust.errors import InputError
from clustrobust.files import read_json
from clustrobust.io.notes import listing
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions
from clustrobust.io.symbols import with_symbols
from clustrobust.selection.genes.adjustment import load_adjustment
from clustrobust.selection.genes.steps import load_levels
from clustrobust.selection.points import Points
from clustrobust.selection.prediction import Prediction, assign_samples, project_modules
from clustrobust.store.freshness import is_current
from clustrobust.store.layout import Layout, key, steps_for
from clustrobust.store.status import Status


def assign_from_folder(root: Path, file: Path, dataset: str | None, level: str, options: dict[str, Any]) -> Prediction:
    """`options` are those of reading the file, with its `transform` and `symbols`."""
    results, layout = open_results(root), Layout(root).absolute()
    if not layout.table("choice").exists():
        raise InputError(f"{root} has no results of choose. Run `clustrobust choose --out {root}`.")
    rows = results.tables["choice"].set_index("dataset")
    if dataset is None and len(rows) > 1:
        raise InputError(f"{root} has several datasets. Give --dataset one of {listing(rows.index.tolist(), 20)}.")
    dataset = dataset or str(rows.index[0])
    tables, items = results.choice(dataset, level), rows.get("clustered", {}).get(dataset, "genes")
    if items == "cells":
        raise InputError(f"{root} has clusters of cells, and assign is for clusters of samples and for gene modules.")

    work, prepared = layout.work / key(dataset), layout.status("prepare", key(dataset))
    reference = layout.adjusted(dataset) if items == "genes" else layout.points(dataset)
    steps = ["prepare", steps_for(items)[0], *(["adjust_samples"] if items == "genes" else [])]
    if not (reference.exists() and all(is_current(layout.status(step, key(dataset))) for step in steps)):
        raise InputError(
            f"assign needs working files that {layout.work} lacks, or has from an earlier version. Run `clustrobust "
            f"choose --out {root}` again."
        )
    if "clusters" not in tables and level != "chosen":
        raise InputError(f"{dataset} has no {level} level. Leave out --level.")

    record, transform, symbols = Status.load(prepared).metadata, options.pop("transform"), options.pop("symbols")
    if symbols and not Path(symbols).is_file():
        raise InputError(f"--symbols {symbols} is not a file. assign does not download platforms.")
    source = read_source(file, ReadOptions.of(**options, may_be_one_sample=True))
    source = with_symbols(source, Path(symbols)) if symbols else source
    genes = Expression.load(layout.expression(dataset))
    new = new_samples(file, source, transform or "auto", genes, record)
    with one_thread():
        if items == "genes":
            with_offsets = load_adjustment(layout.status("adjust_samples", key(dataset))).has_removed_offsets
            modules = load_levels(work / "modules.npz")[level]
            found = project_modules(Expression.load(reference), record, modules, new, with_offsets=with_offsets)
        else:
            clusters = np.load(work / "levels.npz")[level]
            names, seed = list(tables["clusters"].get("label", [])), read_json(layout.choice_provenance)["seed"]
            found = assign_samples(genes, record, Points.load(reference), clusters, names, new, seed)
    return Prediction(found.table, [*source.notes.warnings, *found.warnings])
