"""Single columns that do not belong among the samples, under whatever name."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from clustrobust.data.table.headings import measure, series, words
from clustrobust.data.table.traits import ENOUGH_ROWS, Glance

_AGREE = 0.7
_DISAGREE = 0.25


def strangers(group: Sequence[int], names: Sequence[str], glance: Glance) -> tuple[list[int], list[int]]:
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
