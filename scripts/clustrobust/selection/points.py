"""The coordinates that samples and cells are clustered on, once outliers and batch effects have been dealt with.

`Prepared.points` gives them for a whole dataset, or afresh for the members of one cluster.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust._utils.text import counted, listed
from clustrobust.data import sample_effects
from clustrobust.data.batch import BatchModel
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.harmony import harmony, unit_length
from clustrobust.data.missing import fill_missing
from clustrobust.data.prepare_cells import FEWEST_CELLS, components_among
from clustrobust.errors import InputError, TooLargeError
from clustrobust.files import atomic
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import Traits

VARIABLE_GENES = 2000
FEWEST_SAMPLES, MOST_SAMPLES = 10, 3000
FEWEST_ITEMS = {"samples": FEWEST_SAMPLES, "cells": FEWEST_CELLS}
MOST_OUTLIERS = 0.1  # of the samples; more may be a class that varies more than the others
MOST_BATCHES = 1000  # of cells, as Harmony's time grows with the cube of their number

_NOT_ADJUSTED = "The batch effect was not removed, because of --no-adjust."


class Subset(NamedTuple):
    """The members of a cluster that is to be divided."""

    rows: Ints  # positions among all items
    name: str  # such as "cluster 2 of ward:k=3"


@dataclass(frozen=True, eq=False)
class Points:
    items: str  # "samples" or "cells"
    data: Expression  # its items are the samples or cells, and its columns the genes or the dimensions
    features: str  # what those columns are, in words
    removed_batches: Traits = field(default_factory=dict)  # each has a level for each row of `data.matrix`
    done: list[str] = field(default_factory=list)  # sentences on what was adjusted
    warnings: list[str] = field(default_factory=list)
    genes: list[int] = field(default_factory=list)  # for samples, each column's position among the input's genes
    within: str = ""  # the name of a `Subset`

    @property
    def coordinates(self) -> Floats:
        return centred(self.data.matrix, self.data.matrix.mean(axis=0)) if self.items == "samples" else self.data.matrix

    @property
    def batch_model(self) -> BatchModel:
        return BatchModel([""] * len(self.data.rows), list(self.removed_batches.values()))

    def save(self, path: Path) -> None:
        data = dict(vars(self.data))
        arrays = {name: data.pop(name) for name in ("rows", "matrix")}
        text = json.dumps(vars(self) | {"data": data})
        with atomic(path) as scratch:
            np.savez(scratch, text=np.frombuffer(text.encode(), np.uint8), **arrays)

    @classmethod
    def load(cls, path: Path) -> "Points":
        with np.load(path) as stored:
            fields = json.loads(stored["text"].tobytes())
            return cls(**fields | {"data": Expression(**fields["data"], rows=stored["rows"], matrix=stored["matrix"])})


def centred(samples: Floats, gene_means: Floats) -> Floats:
    """Samples x genes, less each gene's mean and each sample's offset. With few genes, an offset may be biology."""
    deviations = samples - gene_means
    if samples.shape[1] < sample_effects.FEWEST_GENES:
        return deviations
    return deviations - deviations.mean(axis=1, keepdims=True)


def on_sphere(points: Floats) -> Floats:
    """The points as seen from above their centre, at the height of a typical point's distance from it.

    Distances then depend mostly on direction, as a correlation does, so that strong or noisy profiles do not dominate.
    Unlike a correlation, they still tell a weak profile from a strong one in the same direction.
    """
    deviations = points - points.mean(axis=0)
    height = np.median(np.linalg.norm(deviations, axis=1))
    return unit_length(np.column_stack([deviations, np.full(len(points), height)]))


@dataclass(frozen=True, eq=False)
class Prepared:
    """A dataset as `prepare` or `prepare_cells` left it, and the batches that the user named."""

    items: str
    data: Expression
    record: Mapping[str, Any]
    batches: Traits  # each has a level for each sample or cell
    adjust: bool
    seed: int
    source: Any = None  # of cells, with the `options` that they were prepared with
    options: Mapping[str, Any] = field(default_factory=dict)

    def points(self, within: Subset | None = None) -> Points:
        count = len(self.data.samples if self.items == "samples" else self.data.items)
        is_wanted = np.isin(np.arange(count), within.rows) if within else np.ones(count, bool)
        points = _sample_points(self, is_wanted) if self.items == "samples" else _cell_points(self, is_wanted)
        if within is None:
            return points
        others = {f"it is not in {within.name}": np.flatnonzero(~is_wanted).tolist()}
        return replace(
            points, data=replace(points.data, filtered_out=points.data.filtered_out | others), within=within.name
        )

    def batches_of(self, rows: Ints) -> Traits:
        """The batches that differ among these samples or cells."""
        levels = {name: [cells[row] for row in rows] for name, cells in self.batches.items()}
        return {name: cells for name, cells in levels.items() if len(set(cells)) > 1}


# Samples.


def _sample_points(prepared: Prepared, is_wanted: Bools) -> Points:
    genes, keep_all = prepared.data, bool(prepared.record.get("top"))  # the user has selected the genes already
    if repeated := [name for name, count in Counter(genes.samples).items() if count > 1]:
        raise InputError(f"Samples share a name: {listing(repeated)}. Give each column a different name.")
    rows: Ints = np.flatnonzero(is_wanted)
    done, warnings = [], []
    filtered_out: dict[str, list[int]] = {}

    def without(positions: Any, reason: str) -> Ints:
        filtered_out[reason] = rows[positions].tolist()
        return np.delete(rows, positions)

    variable = _variable_genes(genes.matrix[:, rows], keep_all)[0]
    rows = without(np.isnan(genes.matrix[np.ix_(variable, rows)]).mean(axis=0) > 0.5, "most of its values are missing")
    _check_count(len(rows), int(is_wanted.sum()))

    if outliers := sample_effects.outliers(genes.matrix[np.ix_(variable, rows)]):
        warning = outliers.describe([genes.samples[row] for row in rows])
        if prepared.adjust and len(outliers.samples) <= MOST_OUTLIERS * len(rows):
            rows = without(outliers.samples, "it is an outlier")
            warning += " Outliers were left out of the clustering. To keep them, give --no-adjust."
        warnings.append(warning)

    batches, matrix = prepared.batches_of(rows), genes.matrix[:, rows]
    is_alone = np.any([_is_alone(cells) for cells in batches.values()], axis=0)
    if batches and not prepared.adjust:
        batches, done = {}, [_NOT_ADJUSTED]
    elif batches and (is_alone.mean() > 0.5 or BatchModel([""] * len(rows), list(batches.values())).is_saturated):
        warnings.append(_why_not_removed(batches, "most samples are alone in their batch"))
        batches = {}
    elif batches:
        rows = without(is_alone, "it is alone in its batch, so that nothing is left of it once that is removed")
        batches = prepared.batches_of(rows)
        matrix = BatchModel([""] * len(rows), list(batches.values())).without_batches(genes.matrix[:, rows])
        done += [_describe_removal(batches, "linear regression", "Samples")] if batches else []

    variable, features = _variable_genes(matrix, keep_all)
    if missing := int(np.count_nonzero(np.isnan(matrix[variable]))):
        features += f", with {counted(missing, 'missing value')} replaced by the gene's mean"
    values = np.ascontiguousarray(fill_missing(matrix[variable]).T)
    data = Expression(genes.samples, [""] * len(genes.samples), [], rows, values, FEWEST_SHARED_SAMPLES, filtered_out)
    return Points("samples", data, features, batches, done, warnings, genes.rows[variable].tolist())


def _variable_genes(matrix: Floats, keep_all: bool) -> tuple[Ints, str]:
    """The rows to cluster the samples on, and which those are in words."""
    variances = np.ma.masked_invalid(matrix).var(axis=1, ddof=1).filled(0)
    rows = np.flatnonzero(variances > 1e-20 * np.ma.masked_invalid(matrix**2).mean(axis=1).filled(0))
    if len(rows) < FEWEST_SHARED_SAMPLES:
        raise InputError("Hardly any gene varies among these samples, so there is nothing to cluster them on.")
    usable = f"{len(rows):,} genes that passed filtering"
    if keep_all or len(rows) <= VARIABLE_GENES:
        return rows, f"all {usable}"
    if np.allclose(variances[rows], variances[rows[0]], rtol=0.01):
        return rows, f"all {usable}, since they have been scaled to the same variance"
    highest = np.sort(np.argsort(-variances, kind="stable")[:VARIABLE_GENES])
    return highest, f"the {VARIABLE_GENES:,} most variable of {usable}"


def _check_count(usable: int, total: int) -> None:
    if usable < FEWEST_SAMPLES:
        others = f" (not counting {total - usable} with mostly missing values)" if usable < total else ""
        raise InputError(
            f"Clustering samples needs at least {FEWEST_SAMPLES} of them, and the data have {usable}{others}. If the "
            "file has samples in rows, give --transpose."
        )
    if usable > MOST_SAMPLES:
        raise TooLargeError(
            f"There are {usable:,} samples, and the limit is {MOST_SAMPLES:,}, because every pair is compared. Give "
            "--items cells, which has no such limit, or select some with --samples."
        )


def _is_alone(levels: list[str]) -> list[bool]:
    counts = Counter(levels)
    return [counts[level] == 1 for level in levels]


# Cells.


def _cell_points(prepared: Prepared, is_wanted: Bools) -> Points:
    data, record = prepared.data, prepared.record
    features = record["transform_reason"]
    if not is_wanted.all():
        rows = np.flatnonzero(is_wanted)
        if record["cells"]["embedding"]:
            matrix = data.matrix[np.searchsorted(data.rows, rows)]
        else:
            matrix, features = components_among(prepared.source, prepared.options, record, rows)
        data = replace(data, samples=data.samples[: matrix.shape[1]], rows=rows, matrix=matrix, filtered_out={})
    features += ". The search for nearest neighbours was exact"
    if others := record["cells"]["other_embeddings"]:
        features += f". The file also has {listing(others)}, which you can use with --embedding"

    points, batches = Points("cells", data, features), prepared.batches_of(data.rows)
    if not batches:
        return points
    if not prepared.adjust:
        return replace(points, done=[_NOT_ADJUSTED])
    if (count := sum(len(set(cells)) for cells in batches.values())) > min(MOST_BATCHES, len(data.rows) / 2):
        return replace(points, warnings=[_why_not_removed(batches, f"{count:,} batches are too many")])
    corrected = replace(data, matrix=harmony(data.matrix, list(batches.values()), prepared.seed))
    done = [_describe_removal(batches, "Harmony (Korsunsky et al. 2019)", "Cells")]
    return Points("cells", corrected, features, batches, done)


# Sentences about batches.


def _describe_removal(batches: Traits, method: str, items: str) -> str:
    names = listed(f"{name!r} ({len(set(cells))} batches)" for name, cells in batches.items())
    text = f"The batch effect of {names} was removed by {method}."
    if any("" in cells for cells in batches.values()):
        return f"{text} {items} whose batch is blank were treated as one batch."
    return text


def _why_not_removed(batches: Traits, reason: str) -> str:
    return f"The batch effect ({listing(list(batches))}) was not removed, because {reason}."
