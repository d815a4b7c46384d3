"""Module-trait association: testing each module's eigengene against each column of the sample table."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from clustrobust._utils.arrays import Floats
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import has_words, is_blank
from clustrobust.io.spreadsheet_cells import is_missing, is_number, is_word, look_alike, number
from clustrobust.runs import Run
from clustrobust.selection.genes.modules import count_significant, patterns_of
from clustrobust.selection.stored import Output
from clustrobust.selection.verdicts import SIGNIFICANT

FEWEST_FOR_CURVE = 8  # samples
POINTS_PER_CYCLE = 4  # different values, in the fastest cycle that is tried
CYCLE_STEP = 0.25  # between the numbers of cycles that are tried
MOST_CYCLES = 10
_WITH_UNIT = re.compile(r"(-?[\d.,]+) ?([^\W\d]+)")


class Association(NamedTuple):
    test: str
    samples: int
    effect: float
    highest: str  # the group with the highest mean
    p: float


def traits_output(levels: Mapping[str, Run], matrix: Floats, traits: Mapping[str, Sequence[str]]) -> Output:
    if not traits:
        return Output({}, {"lines": []})
    tested = {level: associate(patterns_of(modules, matrix).eigengenes, traits) for level, modules in levels.items()}
    table, notes = tested["chosen"]
    sentences = count_significant(table, levels["chosen"], "associated with at least one sample trait") + notes
    lines = [("Traits", " ".join(sentences))] if sentences else []
    return Output({"traits": {level: table for level, (table, _) in tested.items()}}, {"lines": lines})


def associate(eigengenes: Floats, traits: Mapping[str, Sequence[str]]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each module and trait, with Benjamini-Hochberg q-values over all tests; and notes.

    `eigengenes` is modules x samples. A trait of numbers gets Pearson's test and a test for a curve, and any other a
    one-way ANOVA. The row shows the curve only if that is significant, and explains over twice as much.
    """
    traits = {name: _without_unit(values) for name, values in traits.items()}
    unclear = [name for name, values in traits.items() if _has_unclear_commas(values)]
    tested = {name: _tests(eigengenes, values) for name, values in traits.items() if name not in unclear}
    rows = [
        (module, name, *test, test is _to_show(tests))
        for name in tested
        for module, tests in enumerate(tested[name], 1)
        for test in tests
    ]
    table = pd.DataFrame(rows, columns=["cluster", "trait", *Association._fields, "is_shown"])
    table["q"] = stats.false_discovery_control(table["p"].astype(float).fillna(1))
    table = table[table.pop("is_shown").astype(bool)]
    untested = [name for name in tested if not tested[name] and len(eigengenes)]
    mixed = [name for name in tested if tested[name] and _mixes_numbers_and_words(traits[name])]
    groups = (
        {cell for cell in traits[name] if is_word(cell) and not is_blank(cell)} for name in tested if tested[name]
    )
    alike = [group for levels in groups for group in look_alike(levels)]
    notes = []
    if untested:
        notes.append(
            "These traits were not tested, because their values are all the same or are all different words: "
            f"{listing(untested)}."
        )
    if unclear:
        notes.append(
            "These traits were not tested, because a comma in them could mark either decimals or thousands: "
            f"{listing(unclear)}. Write 1.2 or 1200."
        )
    if mixed:
        notes.append(
            f"These traits mix numbers with words, so they were tested as groups: {listing(mixed)}. Write NA for an "
            "unknown number."
        )
    if alike:
        notes.append(f"These count as different groups: {listing(alike)}. If they are the same, spell them alike.")
    return table.sort_values("cluster", kind="stable", ignore_index=True), notes


def _to_show(tests: Sequence[Association]) -> Association:
    first, last = tests[0], tests[-1]
    return last if last.p < min(first.p, SIGNIFICANT) and last.effect**2 > 2 * first.effect**2 else first


def _without_unit(values: Sequence[str]) -> Sequence[str]:
    """The numbers in "0 min", "10 min" and so on, if no two are the same and so they could not be tested as groups."""
    known = [value for value in values if not is_blank(value)]
    matches = [match for value in known if (match := _WITH_UNIT.fullmatch(value))]
    if len(matches) == len(set(known)) == len(known) and len({match[2] for match in matches}) == 1:
        return [_WITH_UNIT.sub(r"\1", value) for value in values]
    return values


def _as_numbers(values: Sequence[str]) -> list[Floats]:
    """The values as numbers, once for each decimal mark that fits them all. The point comes first."""
    cells = ["" if is_missing(value) or is_blank(value) else value for value in values]
    by_mark = ([number(cell, mark) if cell else np.nan for cell in cells] for mark in ".,")
    return [np.array(numbers, float) for numbers in by_mark if None not in numbers]


def _has_unclear_commas(values: Sequence[str]) -> bool:
    return len(_as_numbers(values)) > 1 and any("," in value for value in values)


def _mixes_numbers_and_words(values: Sequence[str]) -> bool:
    return any(map(is_number, values)) and has_words(values)


def _tests(eigengenes: Floats, values: Sequence[str]) -> list[list[Association]]:
    """One trait's tests against each eigengene; or none, if the trait cannot be tested."""
    parsed = _as_numbers(values) if any(map(is_number, values)) else []
    if parsed:
        numbers = parsed[0]
        is_known = np.isfinite(numbers)
        if is_known.sum() > 2 and np.ptp(numbers[is_known]) > 0:
            known, numbers = eigengenes[:, is_known], numbers[is_known]
            by_test = [[_correlation(eigengene, numbers) for eigengene in known], _curves(known, numbers)]
            return [list(tests) for tests in zip(*filter(None, by_test), strict=True)]
        return []
    groups = pd.Series(values)[[not is_blank(value) for value in values]]
    if 1 < groups.nunique() < len(groups):
        return [[_anova(pd.Series(eigengene)[groups.index], groups)] for eigengene in eigengenes]
    return []


def _correlation(eigengene: Floats, values: Floats) -> Association:
    result = stats.pearsonr(eigengene, values)
    return Association("correlation", len(values), float(result.statistic), "", float(result.pvalue))


def _curves(eigengenes: Floats, values: Floats) -> list[Association]:
    """Each eigengene's best fit among sine waves of the values, and separate means for values that are repeated.

    A wave of half a cycle is a single peak or trough. The p-value is multiplied by the number of shapes tried.
    """
    distinct, groups = np.unique(values, return_inverse=True)
    designs = []
    if len(distinct) >= POINTS_PER_CYCLE:
        most = min(MOST_CYCLES, len(distinct) / POINTS_PER_CYCLE)
        angles = 2 * np.pi * (values - values.min()) / np.ptp(values)
        cycles = np.arange(0.5, most + CYCLE_STEP / 2, CYCLE_STEP)
        designs += [np.column_stack([np.sin(count * angles), np.cos(count * angles)]) for count in cycles]
    if 2 < len(distinct) <= len(values) / 2:
        designs.append(np.eye(len(distinct))[groups, 1:])
    if not designs or len(values) < FEWEST_FOR_CURVE:
        return []
    centred = eigengenes.T - eigengenes.mean(axis=1)
    shares, p = np.zeros((2, len(designs), len(eigengenes)))
    for shape, design in enumerate(design - design.mean(axis=0) for design in designs):
        coefficients, _, rank, _ = np.linalg.lstsq(design, centred)
        shares[shape] = np.minimum(1, np.sum((design @ coefficients) ** 2, axis=0) / np.sum(centred**2, axis=0))
        p[shape] = stats.beta.sf(shares[shape], rank / 2, (len(values) - 1 - rank) / 2)
    best = p.argmin(axis=0), np.arange(len(eigengenes))
    return [
        Association("curve", len(values), float(np.sqrt(share)), "", float(min(1, len(designs) * least)))
        for share, least in zip(shares[best], p[best], strict=True)
    ]


def _anova(eigengene: pd.Series, groups: pd.Series) -> Association:
    """The effect is the square root of the share of variance between the groups; with two, that is |r|."""
    means = eigengene.groupby(groups).mean()
    share = min(1.0, np.var(means[groups].to_numpy()) / np.var(eigengene.to_numpy()))
    p = stats.beta.sf(share, (len(means) - 1) / 2, (len(groups) - len(means)) / 2)
    return Association("anova", len(groups), float(np.sqrt(share)), str(means.idxmax()), float(p))
