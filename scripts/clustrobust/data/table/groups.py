"""Sorting columns of numbers into groups that must not be clustered together.

Names only propose groups, since WT_1 and KO_1 are named just as count_1 and TPM_1 are. Two stay apart if their headings
name different measures, if they hold different kinds of numbers, or if one is computed from the other.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from clustrobust.data.table.headings import beside_measure, may_name_error, measure, names_summary, series, words
from clustrobust.data.table.traits import Glance

FEWEST_IN_GROUP = 3
_MOST_FAMILIES = 20  # more are patients or conditions, not measures
_SAME_NUMBERS = 0.999  # an echo that no replicate reaches
_SAME_SAMPLES = 0.7

Group = list[int]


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
