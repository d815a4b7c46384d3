"""Which of a table's columns of numbers are its samples."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from clustrobust.arrays import Floats
from clustrobust.data.notes import Notes, listing
from clustrobust.data.patterns import excepting, flags, patterns_for
from clustrobust.data.table import headings
from clustrobust.data.table.groups import FEWEST_IN_GROUP, unlike_groups
from clustrobust.data.table.strangers import strangers
from clustrobust.data.table.traits import ENOUGH_ROWS, Glance
from clustrobust.errors import InputError

_MOST_LISTED = 8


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
        sure, doubtful = strangers(group, names, glance) if glance else ([], [])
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
