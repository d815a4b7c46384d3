"""How each module's eigengene goes with what is known of the samples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from clustrobust._utils.arrays import Floats
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import is_blank
from clustrobust.io.spreadsheet_cells import is_missing, is_number, is_word, look_alike, number


class Association(NamedTuple):
    test: str
    samples: int
    effect: float
    highest: str  # the level with the highest mean
    p: float


def associate(eigengenes: Floats, traits: Mapping[str, Sequence[str]]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each module and trait, with Benjamini and Hochberg's q over all of them; and notes.

    `eigengenes` is modules x samples. A trait of numbers gets Pearson's test, and any other a one-way ANOVA.
    """
    unclear = [name for name, cells in traits.items() if _has_unclear_commas(cells)]
    tested = {name: list(_tests(eigengenes, cells)) for name, cells in traits.items() if name not in unclear}
    rows = [(module, name, *found) for name in tested for module, found in enumerate(tested[name], 1)]
    table = pd.DataFrame(rows, columns=["cluster", "trait", *Association._fields])
    table["q"] = stats.false_discovery_control(table["p"].astype(float).fillna(1))
    uniform = [name for name in tested if not tested[name] and len(eigengenes)]
    mixed = [name for name in tested if tested[name] and _mixes_numbers_and_words(traits[name])]
    alike = [level for name in tested if tested[name] for level in look_alike(set(filter(is_word, traits[name])))]
    remarks = {
        "Traits not tested, as their values are all alike or all different words: {}.": uniform,
        "Traits not tested, as a comma in them may mark decimals or thousands: {}. Write 1.2 or 1200.": unclear,
        "Traits that mix numbers with words, and so were tested as groups: {}. Write NA for an unknown number.": mixed,
        "These count as different groups: {}. If they are the same, spell them alike.": alike,
    }
    notes = [text.format(listing(names)) for text, names in remarks.items() if names]
    return table.sort_values("cluster", kind="stable", ignore_index=True), notes


def _readings(cells: Sequence[str]) -> list[Floats]:
    """The cells as numbers, under each decimal mark that fits them all. The point comes first."""
    by_mark = ([np.nan if is_missing(cell) else number(cell, mark) for cell in cells] for mark in ".,")
    return [np.array(values, float) for values in by_mark if None not in values]


def _has_unclear_commas(cells: Sequence[str]) -> bool:
    return len(_readings(cells)) > 1 and any("," in cell for cell in cells)


def _mixes_numbers_and_words(cells: Sequence[str]) -> bool:
    return any(map(is_number, cells)) and any(map(is_word, cells))


def _tests(eigengenes: Floats, cells: Sequence[str]) -> Iterator[Association]:
    if any(map(is_number, cells)) and (variants := _readings(cells)):
        numbers, is_known = variants[0], np.isfinite(variants[0])
        if is_known.sum() > 2 and np.ptp(numbers[is_known]) > 0:
            yield from (_correlation(own[is_known], numbers[is_known]) for own in eigengenes)
        return
    levels = pd.Series(cells)[[not is_blank(cell) for cell in cells]]
    if 1 < levels.nunique() < len(levels):
        yield from (_anova(pd.Series(own)[levels.index], levels) for own in eigengenes)


def _correlation(eigengene: Floats, values: Floats) -> Association:
    found = stats.pearsonr(eigengene, values)
    return Association("correlation", len(values), float(found.statistic), "", float(found.pvalue))


def _anova(eigengene: pd.Series, levels: pd.Series) -> Association:
    """The effect is the square root of the share of variance between the levels; with two, that is |r|."""
    means = eigengene.groupby(levels).mean()
    share = min(1.0, np.var(means[levels].to_numpy()) / np.var(eigengene.to_numpy()))
    p = stats.beta.sf(share, (len(means) - 1) / 2, (len(levels) - len(means)) / 2)
    return Association("anova", len(levels), float(np.sqrt(share)), str(means.idxmax()), float(p))
