"""Which of a table's numeric columns are samples, and which are annotation, statistics or another measure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.io.notes import Notes, listing
from clustrobust.io.patterns import excepting, flags, patterns_for
from clustrobust.io.table import headings
from clustrobust.io.table.headings import beside_measure, may_name_error, measure, names_summary, series, words

ENOUGH_ROWS = 20  # to doubt a column for its values
DECISIVE_ROWS = 30  # to rule it out for their range
_SAMPLE_ROWS = 500

FEWEST_IN_GROUP = 3
_MOST_FAMILIES = 20  # more are patients or conditions, not measures
_SAME_NUMBERS = 0.999  # an echo that no replicate reaches
_SAME_SAMPLES = 0.7

Group = list[int]

_AGREE = 0.7
_DISAGREE = 0.25

_MOST_LISTED = 8


# What kind of numbers each column holds, judged on some of the rows.


class Traits(NamedTuple):
    """Of one column, or typical of several. Zeros count for nothing, since any kind of column may be full of them."""

    low: float  # 5th percentile
    high: float  # 95th percentile
    whole: float  # share of whole numbers
    probable: float  # 1 for fractions from 0 to 1, as p-values are

    def differ(self, other: "Traits") -> bool:
        return any(
            one.lies_below(two) or (one.probable == 1 and two.high > 2) or (one.whole == 1 and two.whole < 0.5)
            for one, two in ((self, other), (other, self))
        )

    def lies_below(self, other: "Traits") -> bool:
        """Ratios of genes that move together may all be negative in one sample, and all positive in the next."""
        return (self.high if self.low > 0 else 2 * max(-self.low, self.high)) < other.low


class Glance:
    """Some rows of a matrix. Columns go by their positions in it."""

    def __init__(self, matrix: Floats) -> None:
        some = matrix[:: 1 + len(matrix) // _SAMPLE_ROWS]
        self.values = np.where(np.isfinite(some), some, np.nan)
        self.is_decisive = len(matrix) >= DECISIVE_ROWS
        present = pd.DataFrame(self.values).where(self.values != 0)
        whole = (present == present.round()).sum() / present.count()
        probable = (present.min() > 0) & (present.max() <= 1) & (whole < 1)
        self._traits = np.column_stack([*present.quantile([0.05, 0.95]).to_numpy(), whole, probable])

    def traits(self, columns: Sequence[int]) -> Traits:
        known = self._traits[columns][~np.isnan(self._traits[columns, 0])]
        return Traits(*np.median(known, axis=0)) if len(known) else Traits(*[np.nan] * 4)

    def agreement(self, columns: Sequence[int]) -> Floats:
        """Each column's rank correlation with the others' mean rank. Samples agree on which genes are abundant."""
        ranks = (pd.DataFrame(self.values[:, columns]).rank(pct=True) - 0.5).fillna(0).to_numpy()
        return _correlations(ranks, ranks.sum(axis=1, keepdims=True) - ranks)

    def echo(self, first: Sequence[int], second: Sequence[int]) -> float:
        """How closely two sets of columns agree, pair by pair, on where each row is high and where low."""
        one, two = self.values[:, first], self.values[:, second]
        if not ((one < 0).any() or (two < 0).any()):
            one, two = (np.log(values, where=values > 0, out=np.full_like(values, np.nan)) for values in (one, two))
        complete = ~np.isnan(one + two).any(axis=1)
        if complete.sum() < ENOUGH_ROWS / 2:
            return np.nan
        return float(_correlations(*(_interactions(values[complete]).reshape(-1, 1) for values in (one, two)))[0])

    def share_below(self, first: Sequence[int], second: Sequence[int]) -> float:
        """Of the pairs of values that differ, the share in which the first is lower."""
        one, two = self.values[:, first], self.values[:, second]
        below, above = int(np.sum(one < two)), int(np.sum(one > two))
        return below / max(1, below + above)


def _interactions(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred - centred.mean(axis=0)


def _correlations(first: Floats, second: Floats) -> Floats:
    one, two = first - first.mean(axis=0), second - second.mean(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (one * two).sum(axis=0) / np.sqrt((one**2).sum(axis=0) * (two**2).sum(axis=0))


# Sorting columns of numbers into groups that must not be clustered together.
#
# Names only propose groups, since WT_1 and KO_1 are named just as count_1 and TPM_1 are. Two stay apart if their headings
# name different measures, if they hold different kinds of numbers, or if one is computed from the other.


def unlike_groups(names: Sequence[str], glance: Glance | None) -> list[Group]:
    """Positions in `names`. Without a glance at the values, only the headings count."""
    spelt, glance = list(map(words, names)), glance if glance and glance.is_decisive else None
    keys: list[Callable[[int], Hashable]] = [
        lambda at: measure(names[at]),
        lambda at: series(names[at]),
        lambda at: tuple(spelt[at][:1]),
        lambda at: tuple(spelt[at][-1:]),
    ]
    if glance:
        keys.append(lambda at: (glance.traits([at]).probable == 1, glance.traits([at]).whole == 1))
    groups = [list(range(len(names)))]
    for key in keys:
        groups = [part for group in groups for part in _merged(_families(group, key), names, glance)]
    return sorted(map(sorted, groups))


def _families(group: Group, key: Callable[[int], Hashable]) -> list[Group]:
    """Columns that share their key with too few others are one family, or else join the largest."""
    by_key = defaultdict(list)
    for at in group:
        by_key[key(at)].append(at)
    fewest = 2 if len(by_key) * 2 == len(group) else FEWEST_IN_GROUP
    families = sorted((family for family in by_key.values() if len(family) >= fewest), key=len, reverse=True)
    rest = [at for family in by_key.values() if len(family) < fewest for at in family]
    if not families or len(families) > _MOST_FAMILIES:
        return [group]
    return [*families, rest] if len(rest) >= FEWEST_IN_GROUP else [families[0] + rest, *families[1:]]


def _merged(families: list[Group], names: Sequence[str], glance: Glance | None) -> list[Group]:
    merged: list[list[Group]] = []
    for family in families:
        alike = (kin for kin in merged if not any(_are_unlike(family, other, names, glance) for other in kin))
        if kin := next(alike, None):
            kin.append(family)
        else:
            merged.append([family])
    return [[at for family in kin for at in family] for kin in merged]


def _are_unlike(first: Group, second: Group, names: Sequence[str], glance: Glance | None) -> bool:
    if _name_different_measures(*([names[at] for at in family] for family in (first, second))):
        return True
    if glance is None:
        return False
    return glance.traits(first).differ(glance.traits(second)) or _measure_same_samples(first, second, names, glance)


def _name_different_measures(first: list[str], second: list[str]) -> bool:
    one, two = (_usual([measure(name) for name in family]) for family in (first, second))
    if one == two:
        return False
    # Beside S1, S1_TPM is another measure; beside control_1, high_intensity_1 is another treatment.
    rest = [_usual([frozenset(beside_measure(name)) for name in family]) for family in (first, second)]
    return bool(one and two) or any(map(names_summary, one | two)) or rest[0] == rest[1]


def _usual(sets: Sequence[frozenset[str]]) -> frozenset[str]:
    """The words that most of the sets have."""
    return frozenset(
        word for word in sets[len(sets) // 2] | sets[0] if 2 * sum(word in own for own in sets) > len(sets)
    )


def _measure_same_samples(first: Group, second: Group, names: Sequence[str], glance: Glance) -> bool:
    """Whether one family is the other rescaled, or its limit or its error."""
    one, two = _by_sample(first, names), _by_sample(second, names)
    shared = [sample for sample in one if sample in two]
    if len(shared) < max(2, min(len(one), len(two)) / 2):
        return False
    first, second = [one[sample] for sample in shared], [two[sample] for sample in shared]
    echo, below = glance.echo(first, second), glance.share_below(first, second)
    is_error = (may_name_error(names[first[0]]) and below > 0.9) or (may_name_error(names[second[0]]) and below < 0.1)
    return is_error or echo > _SAME_NUMBERS or (below in (0, 1) and echo > _SAME_SAMPLES)


def _by_sample(family: Group, names: Sequence[str]) -> dict[tuple[str, ...], int]:
    """Each column, under the words that its name does not share with its family."""
    spelt = [words(names[at]) for at in family]
    common = _usual(list(map(frozenset, spelt)))
    return {tuple(word for word in own if word not in common): at for at, own in zip(family, spelt, strict=True)}


# Single columns that do not belong among the samples, under whatever name.


def non_sample_columns(group: Sequence[int], names: Sequence[str], glance: Glance) -> tuple[list[int], list[int]]:
    """Those that are surely no samples; and those that are odd, but may be samples that failed."""
    if len(group) < 3:
        return [], []
    usual, agreement = glance.traits(group), np.nan_to_num(glance.agreement(group))
    alone = _named_alone([names[at] for at in group])
    values = glance.values[:, group]
    level, zeros = np.ma.median(np.ma.masked_invalid(np.abs(values)), axis=0), np.count_nonzero(values == 0, axis=0)
    usual_level, usual_zeros = max(np.ma.median(level), 1), np.median(zeros)
    # Ratios need not agree: half way through a time course, a sample is like neither end.
    should_agree = usual.low > 0 and np.median(agreement) > _AGREE and 2 * sum(alone) < len(group)
    most_name_measure = 2 * sum(bool(measure(names[at])) for at in group) > len(group)
    sure, odd = [], []
    for place, at in enumerate(group):
        own = glance.traits([at])
        if not own.low < own.high:  # as the reference of a set of ratios is
            continue
        is_in_line = agreement[place] > _AGREE and own.high > usual.low and own.low < usual.high
        differs = own.differ(usual) and not is_in_line
        if differs and usual.low < 0:  # among ratios, a typical column says little of the others
            differs = 3 * sum(own.differ(glance.traits([other])) for other in group) > 2 * len(group)
        is_apart = agreement[place] < _DISAGREE and (should_agree or (most_name_measure and not measure(names[at])))
        is_foreign = glance.is_decisive and alone[place] and (differs or is_apart)
        if is_foreign or (differs and _is_codes(values[:, place], usual.whole)):
            sure.append(at)
        elif differs or level[place] > 10 * usual_level or (zeros[place] == 0 and usual_zeros >= ENOUGH_ROWS):
            odd.append(at)
    return (sure, odd) if len(group) - len(sure) >= 3 else ([], sorted(sure + odd))


def _named_alone(names: Sequence[str]) -> list[bool]:
    """Whether each name is in no numbered or lettered series, and neither starts nor ends as two others do."""
    spelt = [["a letter"] if len(name) == 1 else words(name) for name in names]
    keys = [(series(name), *own[:1], *own[-1:]) for name, own in zip(names, spelt, strict=True)]
    counts = Counter(pair for own in keys for pair in enumerate(own))
    return [all(counts[pair] < (3 if pair[0] else 2) for pair in enumerate(own)) for own in keys]


def _is_codes(column: np.ndarray, usual_whole: float) -> bool:
    """Distinct whole numbers among fractions are database ids or positions."""
    present = column[~np.isnan(column)]
    return usual_whole < 0.5 and (present == np.round(present)).all() and len(np.unique(present)) > 0.9 * len(present)


# Which of a table's columns of numbers are its samples.


def by_heading(names: Sequence[str]) -> dict[str, list[int]]:
    """The columns whose headings say that they are no samples, by the reason."""
    letters = headings.letters_of_statistics(list(names))
    annotation = [at for at, name in enumerate(names) if headings.is_annotation_heading(name) or name in letters]
    rest = sorted(set(range(len(names))) - set(annotation))
    uncertain = [at for at in rest if headings.names_uncertainty(names[at])]
    statistics = uncertain if len(uncertain) < len(rest) else []
    summaries = [at for at in rest if headings.names_summary(names[at]) and at not in statistics]
    if len(summaries) < FEWEST_IN_GROUP <= len(rest) - len(statistics) - len(summaries):
        statistics = sorted(statistics + summaries)
    # Beside Intensity A, B and C, Intensity is their total.
    named = Counter(headings.measure(names[at]) for at in rest if headings.beside_measure(names[at]))
    totals = [
        at
        for at in rest
        if (own := headings.measure(names[at])) and not headings.beside_measure(names[at]) and named[own] >= 3
    ]
    return {"as annotation": sorted(annotation + totals), "as statistics": statistics}


def by_values(path: Path, names: Sequence[str], matrix: Floats, others: Sequence[str], notes: Notes) -> list[int]:
    """The one group that can be clustered, less its strangers. `others` are the table's further columns of numbers."""
    glance = _glance(matrix)
    groups, odd = [], []
    for group in unlike_groups(names, glance):
        sure, doubtful = non_sample_columns(group, names, glance) if glance else ([], [])
        groups.append([at for at in group if at not in sure])
        odd += doubtful
    large = [group for group in groups if len(group) >= FEWEST_IN_GROUP] or groups
    if len(large) > 1:
        raise _unlike(path, large, names, others)
    if doubted := [names[at] for at in odd if at in large[0]]:
        notes.warn(
            f"Columns unlike the rest were read as samples: {listing(doubted)}. If they are annotation, or samples "
            f"that failed, give {flags('--samples', excepting(doubted))}."
        )
    return large[0]


def refuse_unlike_headings(path: Path, names: Sequence[str], others: Sequence[str]) -> None:
    """For a table whose values cannot all be read. The fault may be in a group that nobody wants."""
    measures = [[at for at in group if headings.measure(names[at])] for group in unlike_groups(names, None)]
    if len(large := [group for group in measures if len(group) >= FEWEST_IN_GROUP]) > 1:
        raise _unlike(path, large, names, others)


def _unlike(path: Path, groups: list[list[int]], names: Sequence[str], others: Sequence[str]) -> InputError:
    return InputError(
        f"{path}: its columns are of unlike kinds, which must not be clustered together. Choose one group:"
        f"{_listed(groups, names, others)}\nIf they are all samples of one kind, give "
        f"{flags('--samples', patterns_for(names, others))}."
    )


def doubt_choice(names: Sequence[str], matrix: Floats, others: Sequence[str], notes: Notes) -> None:
    """The user's patterns stand, but may cover more than was meant."""
    uncertain = [at for at, name in enumerate(names) if headings.names_uncertainty(name)]
    groups = unlike_groups(names, _glance(matrix))
    if len(groups) == 1 and 0 < len(uncertain) < len(names):
        groups = [sorted(set(groups[0]) - set(uncertain)), uncertain]
    if len(groups) > 1:
        listed = " ".join(_listed(groups, names, others).split())
        notes.warn(f"--samples picks columns that seem of unlike kinds. Each group alone: {listed}")


def _glance(matrix: Floats) -> Glance | None:
    """Few rows show little, and a table that is wider than it is long may have genes for columns."""
    return Glance(matrix) if len(matrix) >= max(ENOUGH_ROWS, matrix.shape[1]) else None


def _listed(groups: Sequence[Sequence[int]], names: Sequence[str], others: Sequence[str]) -> str:
    lines = []
    for group in sorted(groups, key=len, reverse=True)[:_MOST_LISTED]:
        chosen, members = [names[at] for at in group], set(group)
        rest = [*(name for at, name in enumerate(names) if at not in members), *others]
        lines.append(
            f"\n  {flags('--samples', patterns_for(chosen, rest))}  ({len(group)} columns: {listing(chosen, 2)})"
        )
    return "".join(lines)
