"""Finding each sample's condition and batch, from a sample table or a GEO DataSet's sample groups.

Planning imports this module, so it uses no numpy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.names import count_from_one
from clustrobust.io.notes import listing
from clustrobust.io.sample_headings import (
    describes_individual,
    is_batch_heading,
    is_bookkeeping_heading,
    is_design_heading,
)
from clustrobust.io.sample_table import Named, SampleTable, Traits, has_words, is_blank, table_named

_NO_REPLICATES = "none"  # in place of a column's name
_HEADINGS = ("condition", "group")
_BATCH = "batch"
_DONOR = "individual"  # among GEO's factors
_FEWEST, _ENOUGH = 3, 6  # conditions: one for each fold of the cross-validation, and two for each
_REPLICATE_NUMBER = re.compile(r"[\W_]+((bio|tech)[a-z]*[\W_]*)?rep(licate)?[\W_]*\d+\)?$", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*\D)(\d)")


class Conditions(NamedTuple):
    of_samples: list[str]  # blank for a sample without one
    source: str = "as given"  # or such as "by 'treatment'"
    no_replicates: str = ""  # why a sample table gave none, or that none were sought
    notes: Sequence[str] = ()  # on how the table was read
    batches: Mapping[str, Sequence[str]] = {}  # by column; blank for a sample without one


def conditions_of(
    samples: Sequence[str], groups: Traits, table: SampleTable | None, named: Sequence[str], batch: Sequence[Named] = ()
) -> Conditions:
    """Samples are replicates if they agree in all the columns that make a condition. `groups` are from GEO.

    A batch is part of the condition only if `named` says so.
    """
    rows = table.rows_for(samples) if table else None
    own = replace(table, columns=rows.traits) if table and rows else SampleTable("", {})
    batches, notes = _batch_columns(samples, batch, own, groups)
    notes = [*rows.notes, *notes] if rows else notes
    if list(named) == [_NO_REPLICATES]:
        reason = "That is because --condition is none."
        return Conditions([""] * len(samples), no_replicates=reason, notes=notes, batches=batches)
    columns: Traits = {}
    if table and rows:
        everything = {rows.column: rows.names, **rows.traits}
        if declared := _declared_columns(table, named):
            columns = {name: everything[name] for name in declared if name in everything}
        else:
            columns, passed_over = _infer_columns(_without(everything, batches))
            if passed_over:
                notes.append(
                    f"The conditions ignore {listing(passed_over)}, which would leave most samples without a "
                    "replicate. To choose the columns yourself, give --condition."
                )
    if not columns:
        columns = _group_columns(groups if named else _without(groups, batches), named)
    conditions = _combined(columns) or [""] * len(samples)
    problem = _why_no_replicates(list(columns), rows.traits) if rows and not _replicated(conditions) else ""
    return Conditions(conditions, f"by {listing(list(columns))}", problem, notes, batches)


def deciding_columns(table: SampleTable, named: Sequence[str], batch: Sequence[str] = ()) -> Traits:
    """All that can affect the conditions and batches, whichever samples the data have."""
    possible = (name for name, cells in table.columns.items() if has_words(cells) or _replicated(cells))
    names = [] if list(named) == [_NO_REPLICATES] else _declared_columns(table, named) or list(possible)
    batches = [name for heading in batch or [_BATCH] for name in table.headed(heading)]
    return {name: table.columns[name] for name in [*table.naming_columns(), *names, *batches]}


def _batch_columns(
    samples: Sequence[str], batch: Sequence[Named], table: SampleTable, groups: Traits
) -> tuple[Traits, list[str]]:
    """The files and columns that `batch` names, or else the sample table's column `batch`; and notes."""
    columns = {} if batch else {name: table.columns[name] for name in table.headed(_BATCH)}
    notes = []
    for given in batch:
        if (file := table_named(given)) is None:
            columns |= _named_batch(str(given), [table, SampleTable("", groups)])
            continue
        rows = file.rows_for(samples, title="the table of batches")
        for name in file.batch_columns(rows.traits):
            columns[f"{name} {len(columns) + 1}" if name in columns else name] = rows.traits[name]
        notes += rows.notes
    levels = {name: levels_of(cells) for name, cells in columns.items()}
    return {name: cells for name, cells in levels.items() if len(set(cells)) > 1}, notes


def _named_batch(heading: str, tables: Sequence[SampleTable]) -> Traits:
    for table in tables:
        if names := table.headed(heading):
            return {name: table.columns[name] for name in names}
    known = [name for table in tables for name in table.columns]
    remedy = f"The columns are {listing(known, 20)}." if known else "Give a --sample-table that has this column."
    raise InputError(f"--batch {heading} is neither a file nor a column. {remedy}")


def _without(columns: Traits, names: Container[str]) -> Traits:
    return {name: cells for name, cells in columns.items() if name not in names}


def _declared_columns(table: SampleTable, named: Sequence[str]) -> list[str]:
    """The named columns, or else the one headed `condition` or `group`."""
    if unknown := [name for name in named if not table.headed(name)]:
        raise InputError(
            f"{table.place} has no column {unknown[0]!r}. Give --condition one of {listing(list(table.columns), 40)}."
        )
    if named:
        return [column for name in named for column in table.headed(name)]
    return next(filter(None, map(table.headed, _HEADINGS)), [])


def _group_columns(groups: Traits, named: Sequence[str]) -> Traits:
    if unknown := [name for name in named if name not in groups]:
        remedy = f"Give --condition one of {listing(list(groups), 12)}." if groups else "Give --sample-table too."
        raise InputError(f"The dataset has no sample groups called {unknown[0]!r}. {remedy}")
    return {name: groups[name] for name in named or [name for name in groups if name != _DONOR]}


def _infer_columns(table: Traits) -> tuple[Traits, list[str]]:
    """The columns that make a condition, and those that were passed over because they would split the replicates.

    A column too many puts replicates in different folds, where noise passes for modules. So less likely columns are
    added only while there are too few conditions.
    """
    chosen: Traits = {}
    passed_over: list[str] = []
    for columns, wanted in _likely_columns(table):
        before, after = _combined(chosen), _combined(chosen | columns)
        if len(set(before)) >= wanted or len(set(after)) == len(set(before)):
            continue
        if not chosen or _mostly_replicated(after):
            chosen |= columns
        else:
            passed_over += columns
    return chosen, passed_over


def _likely_columns(table: Traits) -> Iterator[tuple[Traits, int]]:
    """Sets of columns from the most to the least likely, each with the number of conditions that makes it needless."""
    factors = {name: cells for name, cells in table.items() if _is_factor(cells) and not is_bookkeeping_heading(name)}
    text = [name for name in factors if has_words(factors[name])]
    design = [name for name in factors if is_design_heading(name) and not is_batch_heading(name)]
    blocks = [name for name in text if name not in design and (describes_individual(name) or is_batch_heading(name))]
    for name, cells in table.items():  # such as WT_REP1, in an nf-core sheet or among GEO's titles
        stems = [_REPLICATE_NUMBER.sub("", cell) for cell in cells]
        if all(map(_REPLICATE_NUMBER.search, cells)) and _is_factor(stems) and not is_bookkeeping_heading(name):
            yield {name: stems}, _ENOUGH
    yield {name: table[name] for name in design if name in text}, _ENOUGH
    yield {name: table[name] for name in design if name not in text}, _ENOUGH
    others = [name for name in text if name not in design and name not in blocks]
    yield {name: table[name] for name in others if not all(map(_is_replicate_number, table[name]))}, _ENOUGH
    for name, cells in table.items():
        if (stems := _before_numbers(cells)) and _is_factor(stems) and not is_batch_heading(name):
            yield {name: stems}, _FEWEST
    for name, cells in factors.items():  # such as 0 and 1 for a treatment; a measurement is seldom balanced
        is_balanced = len(set(Counter(cells).values())) == 1
        if name not in text and name not in design and is_balanced and not count_from_one(cells):
            yield {name: cells}, _FEWEST
    yield {name: table[name] for name in blocks}, _FEWEST


def _before_numbers(cells: Sequence[str]) -> list[str]:
    """The stems of names such as WT_1, WT_2 and KO_1, if the numbers count from 1 in each. Otherwise empty."""
    pairs = [found.groups() for cell in cells if (found := _NUMBERED.fullmatch(cell))]
    numbers = defaultdict(list)
    for stem, number in pairs:
        numbers[stem].append(number)
    are_numbered = len(pairs) == len(cells) and all(map(count_from_one, numbers.values()))
    return [stem for stem, _ in pairs] if are_numbered else []


def _is_replicate_number(cell: str) -> bool:
    return _REPLICATE_NUMBER.search(f" {cell}") is not None


def _is_factor(cells: Sequence[str]) -> bool:
    levels = levels_of(cells)
    return len(set(levels)) > 1 and _mostly_replicated(levels)


def levels_of(cells: Sequence[str]) -> list[str]:
    """One spelling for each level. Case is ignored, except between short levels that both recur, such as AA and Aa."""
    commonest: dict[str, str] = {}
    levels = {}
    for cell, count in Counter(cells).most_common():
        alike = commonest.setdefault(cell.casefold().rstrip("."), cell)
        if not is_blank(cell) or "applicable" in cell.lower():  # a treatment is not applicable to the controls
            levels[cell] = alike if len(cell) > 2 or count == 1 else cell
    return [levels.get(cell, "") for cell in cells]


def _combined(columns: Traits) -> list[str]:
    rows = zip(*map(levels_of, columns.values()), strict=True)
    return ["\t".join(row) if any(row) else "" for row in rows]


def _replicated(conditions: Sequence[str]) -> int:
    """How many samples have a replicate."""
    return sum(count for condition, count in Counter(conditions).items() if condition and count > 1)


def _mostly_replicated(conditions: Sequence[str]) -> bool:
    return 0 < sum(map(bool, conditions)) <= 2 * _replicated(conditions)


def _why_no_replicates(columns: Sequence[str], traits: Traits) -> str:
    if columns:
        together = " together" if len(columns) > 1 else ""
        cause = f"every sample is unique in {listing(columns, 12)}{together}"
    elif traits:
        cause = f"none of its columns ({listing(list(traits), 12)}) was recognised as dividing them into conditions"
    else:
        cause = "it has nothing but their names"
    return (
        f"The sample table shows no replicates among the samples, because {cause}. If there are replicates, name a "
        "column in which they agree with --condition, or else noise can pass for modules."
    )
