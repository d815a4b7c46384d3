"""Removing technical effects from the samples before genes are clustered, and saying what was done.

The steps are size factors, offsets, outliers and batches, in that order. `data/sample_effects.py` and `data/batch.py`
have the methods.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust._utils.text import listed
from clustrobust.data import sample_effects
from clustrobust.data.batch import BatchModel
from clustrobust.data.expression import Expression
from clustrobust.data.prepare import MIN_SIZE
from clustrobust.errors import InputError
from clustrobust.io.conditions import Conditions
from clustrobust.io.notes import listing
from clustrobust.store.status import Status

FLAT = 1e-9  # a gene is constant if adjusting it leaves this share of its standard deviation
_LEAVE_OUT = "Check the quality of these data, and consider leaving them out with --samples."


@dataclass(frozen=True)
class Adjustment:
    """The design of the experiment, and what was removed from the values."""

    conditions: Conditions
    has_removed_batches: bool
    done: list[str]  # sentences
    warnings: list[str]
    has_removed_offsets: bool = False  # or size factors

    @property
    def batch_model(self) -> BatchModel:
        return _batch_model(self.conditions)

    @property
    def removed_batches(self) -> BatchModel | None:
        return self.batch_model if self.has_removed_batches else None


def load_adjustment(status: Path) -> Adjustment:
    fields = Status.load(status).metadata
    return replace(Adjustment(**fields), conditions=Conditions(*fields["conditions"]))


def adjust_samples(
    data: Expression, record: Mapping[str, Any], conditions: Conditions, *, enabled: bool = True
) -> tuple[Expression, Adjustment]:
    """`record` is that of the data's preparation, if there is one. Unless `enabled`, no value changes."""
    if not enabled:
        done = ["No technical effects were removed, because of --no-adjust."]
        return data, Adjustment(conditions, False, done, _outliers_left(data))

    matrix, done, warnings = data.matrix, [], []
    if (factors := _size_factors(data, record)) is not None:
        matrix = np.log2((2**matrix - 1) / factors + 1)
        done.append(
            f"Each sample was divided by a median-of-ratios size factor ({factors.min():.2f} to {factors.max():.2f})."
        )
    if (offsets := sample_effects.offsets(matrix)) is not None:
        matrix = matrix - offsets
        done.append(
            f"Each sample's values were shifted by an offset that all genes shared ({offsets.min():.2g} to "
            f"{offsets.max():.2g}), which was subtracted."
        )
    if outliers := sample_effects.outliers(matrix):
        matrix = outliers.scaled_down(matrix)
        done.append("Outlying samples were given less weight, so that they vary as much as a typical sample.")
        warnings.append(f"{outliers.describe(data.samples)} Outliers were given less weight. {_LEAVE_OUT}")

    obstacle = _why_batches_stay(conditions) if conditions.batches else ""
    removed_batches = bool(conditions.batches) and not obstacle
    if removed_batches:
        matrix = _batch_model(conditions).without_batches(matrix)
        done.append(_describe_removal(conditions))
    warnings += filter(None, [obstacle])
    removed_offsets = factors is not None or offsets is not None
    return _without_flat_genes(data, matrix), Adjustment(conditions, removed_batches, done, warnings, removed_offsets)


def _size_factors(data: Expression, record: Mapping[str, Any]) -> Floats | None:
    """Those that were found when the file was read, unless a caller has changed the values since."""
    names = record.get("sample_names", [])
    if not record.get("size_factors") or not set(data.samples) <= set(names):
        return None
    positions = range(len(names)) if data.samples == names else [names.index(sample) for sample in data.samples]
    factors, sums = (np.take(record[field], positions) for field in ("size_factors", "sample_sums"))
    return factors if np.allclose(np.nansum(data.matrix, axis=0), sums, rtol=1e-9) else None


def _outliers_left(data: Expression) -> list[str]:
    outliers = sample_effects.outliers(data.matrix)
    return [f"{outliers.describe(data.samples)} {_LEAVE_OUT}"] if outliers else []


def _batch_model(conditions: Conditions) -> BatchModel:
    return BatchModel(conditions.of_samples, list(conditions.batches.values()))


def _why_batches_stay(conditions: Conditions) -> str:
    """Blank if they can be removed."""
    model, subject = _batch_model(conditions), f"The batch effect ({listing(list(conditions.batches))}) was not removed"
    if model.is_saturated:
        return f"{subject}, because nearly every sample is in a batch of its own."
    if model.is_confounded:
        return (
            f"{subject}, because it is confounded with the conditions ({conditions.source}): some batches have no "
            "condition in common with the others, so removing it would also remove differences between conditions. To "
            "remove it all the same, give --condition none."
        )
    return ""


def _describe_removal(conditions: Conditions) -> str:
    batches = listed(f"{name!r} ({len(set(cells))} batches)" for name, cells in conditions.batches.items())
    text = f"The batch effect of {batches} was removed by linear regression"
    if len(set(conditions.of_samples)) > 1:
        text += f", keeping the differences between conditions ({conditions.source})"
    if any("" in cells for cells in conditions.batches.values()):
        return f"{text}. Samples whose batch is blank were treated as one batch."
    return f"{text}."


def _without_flat_genes(data: Expression, matrix: Floats) -> Expression:
    """`data` with the adjusted `matrix`. What is left of a gene that varied only with the batch is rounding error."""
    is_flat = np.nanstd(matrix, axis=1) <= FLAT * np.nanstd(data.matrix, axis=1)
    if np.count_nonzero(~is_flat) < MIN_SIZE:
        raise InputError("No genes vary once the batch effect and offsets are removed. Give --no-adjust to keep them.")
    filtered_out = data.filtered_out | {"constant once technical effects are removed": data.rows[is_flat].tolist()}
    return replace(data, rows=data.rows[~is_flat], matrix=matrix[~is_flat], filtered_out=filtered_out)
