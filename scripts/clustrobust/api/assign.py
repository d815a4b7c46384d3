"""Applying the answer in a results folder to a file of new samples, for `clustrobust assign`."""

from pathlib import Path
from typing import Any

from clustrobust.api.load import open_choice, open_results
from clustrobust.data.prepare import new_samples
from clustrobust.errors import InputError
from clustrobust.io.notes import listing
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions
from clustrobust.io.symbols import with_symbols
from clustrobust.selection.prediction import Prediction


def assign_from_folder(root: Path, file: Path, dataset: str | None, level: str, options: dict[str, Any]) -> Prediction:
    """`options` are those of reading the file, with its `transform` and `symbols`."""
    results = open_results(root)
    if dataset is None and len(names := results.tables.get("choice", {}).get("dataset", ())) > 1:
        raise InputError(f"{root} has several datasets. Give --dataset one of {listing(list(names), 20)}.")
    contents = open_choice(results, dataset, level)
    origin = contents.origin
    if origin.items == "cells":
        raise InputError(f"{root} has clusters of cells, and assign is for clusters of samples and for gene modules.")
    if level != "chosen" and level not in contents.picked["levels"]:
        raise InputError(f"{origin.dataset} has no {level} level. Leave out --level.")

    work, transform, symbols = contents.work, options.pop("transform"), options.pop("symbols")
    if symbols and not Path(symbols).is_file():
        raise InputError(f"--symbols {symbols} is not a file. assign does not download platforms.")
    source = read_source(file, ReadOptions.of(**options, may_be_one_sample=True))
    source = with_symbols(source, Path(symbols)) if symbols else source
    found = work.predict(origin, level, new_samples(file, source, transform or "auto", work.genes, origin.record))
    return Prediction(found.table, [*source.notes.warnings, *found.warnings])
