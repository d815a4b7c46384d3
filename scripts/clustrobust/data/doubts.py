"""Warnings about a table that could be read, but perhaps not as its owner meant."""

import re

import numpy as np

from clustrobust.arrays import Bools, Floats
from clustrobust.data.header import is_id_heading
from clustrobust.data.source import listing
from clustrobust.data.values import Column, is_number

ENOUGH_ROWS = 20  # to judge a column by its values
_SUMMARY_ROW = re.compile(
    r"(grand )?totals?|sum|mean|average|eweight|__\w+|n_(unmapped|multimapping|nofeature|ambiguous)", re.IGNORECASE
)
_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Oct|Dec)(-\d+)?|\d{4}-\d\d-\d\d")


def whole_columns(matrix: Floats) -> Bools:
    return np.asarray(((matrix == np.round(matrix)) | np.isnan(matrix)).all(axis=0))


def doubts_about_ids(ids: Column, lines: list[int]) -> list[str]:
    doubts = []
    repeated = len(ids.cells) - len(set(ids.cells))
    numeric = not is_id_heading(ids.name) and all(is_number(cell) or not cell for cell in ids.cells)
    if numeric and ids.name:
        doubts.append(f"The first column, {ids.name!r}, was taken for ids. If it is a sample, add a column of ids.")
    if repeated:
        doubts.append(f"Rows that repeat an earlier id: {repeated:,}. Each stays a separate item.")
    if "" in ids.cells:
        doubts.append(f"Rows without an id: {ids.cells.count(''):,}, the first on line {lines[ids.cells.index('')]}.")
    if summaries := list(filter(_SUMMARY_ROW.fullmatch, ids.cells)):
        doubts.append(
            f"Rows that look like summaries were read as items: {listing(summaries)}. If they are, delete them."
        )
    dates = list(filter(_DATE.fullmatch, ids.cells))
    if 0 < 2 * len(dates) < len(ids.cells):
        doubts.append(f"Some ids look like gene names that a spreadsheet turned into dates: {listing(dates)}.")
    return doubts


def doubts_about_samples(samples: list[str], matrix: Floats) -> list[str]:
    doubts = []
    if "" in samples:
        doubts.append(f"Columns of numbers without a name were read as samples: {samples.count('')}.")
    if len(matrix) < max(ENOUGH_ROWS, len(samples)) or len(samples) < 3:
        return doubts
    whole = whole_columns(matrix)
    level = np.nanmedian(np.abs(matrix), axis=0)
    zeros = np.count_nonzero(matrix == 0, axis=0)
    unlike = (
        (level > 10 * max(np.median(level), 1))
        | (whole & (2 * whole.sum() < len(samples)))
        | ((zeros == 0) & (np.median(zeros) >= ENOUGH_ROWS))
    )
    if unlike.any():
        names = listing([samples[at] for at in np.flatnonzero(unlike)])
        doubts.append(f"Columns unlike the rest were read as samples: {names}. If they are annotation, delete them.")
    return doubts
