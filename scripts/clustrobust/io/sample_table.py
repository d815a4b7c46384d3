"""Annotations of the samples or cells: sample tables, label files, and the columns inside an expression file.

Planning imports this module, so it uses no numpy.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, takewhile
from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.files import read_json, write_json
from clustrobust.io.delimited import read_grid
from clustrobust.io.names import SAMPLE_RULES, Match, count_from_one, count_in_order, match_names, plain_text
from clustrobust.io.notes import Notes, listing
from clustrobust.io.sample_headings import (
    is_batch_heading,
    is_bookkeeping_heading,
    is_design_heading,
    may_name_samples,
    names_samples,
    numbers_rows,
    without_channel,
)
from clustrobust.io.spreadsheet_cells import is_filled_by_block, is_missing, is_word

Traits = dict[str, list[str]]  # for each column, each sample's cell; blank if it has none

# As TCGA, the GDC, cBioPortal and BioSample write a missing value.
_PLACEHOLDER = re.compile(
    r"\[(discrepancy|pending|completed)\]|'--|missing: .*|[\[(<]?(unknown|unspecified|uncalculated|restricted access"
    r"|no data|not[ _.-]?(available|applicable|reported|collected|provided|evaluated|determined|recorded|specified"
    r"|assessed|known|performed|allowed to collect))[\])>]?",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#(?!\d)")  # an animal may be called #12
_CHARACTERISTICS = re.compile(r"(!?sample_)?characteristics(_ch1)?[._\d]*", re.IGNORECASE)
_KEY_VALUE = re.compile(r"([^\W\d][^:]*):(?: +|$)(.*)", re.DOTALL)


def is_blank(cell: str) -> bool:
    """Among treatments, `none` and a dash are the controls."""
    is_control = cell.lower() in ("none", "nil", "null", "-")
    return (is_missing(cell) and not is_control) or _PLACEHOLDER.fullmatch(cell) is not None


def has_words(cells: Iterable[str]) -> bool:
    return any(is_word(cell) and not is_blank(cell) for cell in set(cells))


def mostly_differ(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * len(set(filled)) > len(filled)


# A table, and the rows that it has for a dataset's samples or cells.


class Rows(NamedTuple):
    column: str  # the one with the names
    names: list[str]  # for each sample, as the table spells it
    traits: Traits  # all the other columns
    notes: list[str]  # on names that were not equal, and on rows that were merged


@dataclass(frozen=True)
class SampleTable:
    place: str
    columns: Traits
    renamed: dict[str, list[str]] = field(default_factory=dict)  # the columns made of each column of characteristics

    def headed(self, heading: str) -> list[str]:
        """The columns that a user means by this heading."""
        if heading in self.columns:
            return [heading]
        wanted = plain_text(heading).casefold()
        alike = [name for name in self.columns if wanted == plain_text(without_channel(name)).casefold()]
        return [name for name in self.renamed.get(heading, alike[:1]) if name in self.columns]

    def batch_columns(self, among: Collection[str]) -> list[str]:
        """In a table of batches: its column `batch`, or else all of those."""
        return [name for name in self.headed("batch") if name in among] or list(among)

    def naming_columns(self) -> list[str]:
        """The columns that could hold the samples' names. Numbers must be the first that differ, or be headed so."""
        distinct = [name for name, cells in self.columns.items() if mostly_differ(cells)]
        first = [*list(self.columns)[:1], *[name for name in distinct if not self._may_number_rows(name)][:1]]
        return [
            name
            for name, cells in self.columns.items()
            if name in first or may_name_samples(name) or (name in distinct and has_words(cells))
        ]

    def rows_for(self, samples: Sequence[str], *, partial: bool = False, title: str = "the sample table") -> Rows:
        """These samples' rows, in their order. With `partial`, a sample or cell without a row gets blanks.

        `title` names the table in the notes, which end up in the report and so show no path.
        """
        column, match = self._find_names(samples)
        absent = [sample for sample in samples if sample not in match.pairs]
        if absent and self._is_headed_by_sample(column, samples):
            whole = {f"column {at}": [name, *cells] for at, (name, cells) in enumerate(self.columns.items(), 1)}
            return SampleTable(self.place, whole).rows_for(samples, partial=partial, title=title)
        if match.ambiguous:
            raise InputError(f"{self.place}: {_describe_ambiguity(match)}. Spell the names as in the data.")
        if absent and not (partial and match.pairs):
            raise InputError(self._describe_absence(samples, absent, column, partial))
        names = [match.pairs.get(sample, "") for sample in samples]
        traits, merged = self._merge_rows(column, names, title)
        notes = [
            f"Names were matched to {title} {how}, so that {sample!r} is {match.pairs[sample]!r}."
            for how, sample in match.examples.items()
        ]
        if self._may_number_rows(column):
            notes.append(
                f"The numbers in the first column of {title} were taken as names, because it has no other names. If "
                "they only number its rows, add a column of names."
            )
        notes += (
            f"In {title}, {name!r} is filled in only on the first row of each block, and its blank cells count as "
            "missing. If they stand for the value above, as merged cells do, fill them in."
            for name in traits
            if is_filled_by_block(self.columns[name])
        )
        return Rows(column, names, traits, notes + merged)

    def _is_headed_by_sample(self, column: str, samples: Sequence[str]) -> bool:
        """In that case the table has no header."""
        cells = self.columns[column]
        return column not in cells and column in match_names(samples, [column, *cells], SAMPLE_RULES).pairs.values()

    def _may_number_rows(self, column: str) -> bool:
        cells = self.columns[column]
        is_first = all(map(numbers_rows, takewhile(column.__ne__, self.columns)))  # each saving may add one
        if not (is_first and numbers_rows(column) and all(map(str.isdecimal, cells))):
            return False
        return min(map(int, cells), default=0) <= len(cells) and len(set(cells)) == len(cells)

    def _find_names(self, samples: Sequence[str]) -> tuple[str, Match]:
        """The column that names the most samples, and how."""
        possible, wanted = self.naming_columns(), set(samples)
        columns = [name for name in possible if not self._may_number_rows(name)]
        exact = [name for name in columns if 2 * len(wanted.intersection(self.columns[name])) > len(wanted)]
        matches = {name: match_names(samples, self.columns[name], SAMPLE_RULES) for name in exact or columns}
        if not any(match.pairs or match.ambiguous for match in matches.values()):
            return self._numbers_as_names(samples, possible[0], columns)
        scores = {
            name: (len(set(match.pairs.values())), len(match.ambiguous), not match.is_last_resort)
            for name, match in matches.items()
        }
        best = [name for name in scores if scores[name] == max(scores.values())]
        first, *others = [name for name in best if names_samples(name)] or best
        is_evident = first == possible[0] and has_words(self.columns[first])
        for other in () if is_evident else others:
            rows = set(zip(self.columns[first], self.columns[other], strict=True))
            if any(
                (name, matches[other].pairs.get(sample)) not in rows for sample, name in matches[first].pairs.items()
            ):
                raise InputError(
                    f"{self.place}: the columns {first!r} and {other!r} both hold the samples' names, but in different "
                    "rows. Give the heading `sample` to the right one only."
                )
        return first, matches[first]

    def _numbers_as_names(self, samples: Sequence[str], first: str, others: Sequence[str]) -> tuple[str, Match]:
        """Numbers without a heading are names only if the table has no others, and they do not just count its rows.

        Counting does no harm if the samples are numbered in the same order.
        """
        cells = self.columns[first]
        named = [name for name in others if mostly_differ(self.columns[name])]
        named = [name for name in named if may_name_samples(name) or has_words(self.columns[name])]
        if self._may_number_rows(first) and not named and (not count_in_order(cells) or cells == list(samples)):
            return first, match_names(samples, cells, ())
        return next(iter(named), first), Match({})

    def _describe_absence(self, samples: Sequence[str], absent: Sequence[str], column: str, partial: bool) -> str:
        if partial:
            text = f"{self.place} has a row for none of the samples or cells, such as {listing(absent, 3)}."
        else:
            text = f"{self.place} has no row for {len(absent)} of the {len(samples)} samples: {listing(absent, 3)}."
        remedy = "Spell the names as in the data" + ("." if partial else ", or leave samples out with --samples.")
        first = next(iter(self.columns))
        if self._may_number_rows(first) and match_names(absent, self.columns[first], SAMPLE_RULES).pairs:
            remedy += (
                " Its first column was taken for row numbers. If it holds the names, give it the heading `sample`."
            )
        return f"{text} Its rows are named {listing(self.columns[column], 3)}. {remedy}"

    def _merge_rows(self, column: str, names: Sequence[str], title: str) -> tuple[Traits, list[str]]:
        """One cell for each name in every other column, and a note. A sample may have a row for each lane or run."""
        rows_of = defaultdict(list)
        for row, name in enumerate(self.columns[column]):
            rows_of[name].append(row)
        rows_of[""] = []
        repeated = [name for name in dict.fromkeys(names) if len(rows_of[name]) > 1]
        traits: Traits = {}
        conflicts: dict[str, tuple[str, list[str]]] = {}  # by column, the first sample and its values
        for heading, cells in self.columns.items():
            if heading == column or self._may_number_rows(heading):
                continue
            merged = {}
            for name in repeated:
                values = list(dict.fromkeys(cells[row] for row in rows_of[name] if not is_blank(cells[row])))
                merged[name] = values[0] if len(values) == 1 else ""
                if len(values) > 1:
                    conflicts.setdefault(heading, (name, values))
            traits[heading] = [merged.get(name, cells[rows_of[name][0]]) if name else "" for name in names]
        if not repeated:
            return traits, []
        for heading, (name, values) in conflicts.items():
            if not _describes_runs(heading, self.columns[heading], others_agree=len(conflicts) < len(traits)):
                raise InputError(
                    f"{self.place} has several rows for {name!r}, which disagree in the column {heading!r}: "
                    f"{listing(values, 3)}. Correct them, keep one row for each sample, or delete that column."
                )
        note = f"There are several rows for {listing(repeated, 3)} in {title}, and they were merged."
        if conflicts:
            note += f" Where they differ, in {listing(list(conflicts))}, the value counts as missing."
        return traits, [note]


def _describes_runs(heading: str, cells: Sequence[str], others_agree: bool) -> bool:
    """Whether a column may differ between the rows of one sample, as lanes and the names of files do."""
    filled = [cell for cell in cells if not is_blank(cell)]
    all_differ = len(set(filled)) == len(filled)
    numbers_runs = count_from_one(filled)  # as of MaxQuant's fractions
    is_incidental = (all_differ or numbers_runs) and not is_design_heading(heading)
    return (is_incidental and others_agree) or is_bookkeeping_heading(heading) or is_batch_heading(heading)


def _describe_ambiguity(match: Match) -> str:
    sample, candidates = next(iter(match.ambiguous.items()))
    if len(candidates) > 1:
        return f"the name {sample!r} is ambiguous, because it could be any of the rows {listing(candidates, 3)}"
    rivals = [name for name, others in match.ambiguous.items() if candidates[0] in others]
    return f"the row {candidates[0]!r} is ambiguous, because it could be any of {listing(rivals, 3)} in the data"


# Reading a table.


def read_sample_table(path: Path) -> SampleTable:
    """A header, and a row for each sample. Titles, comments and QIIME's row of types are skipped."""
    grid = read_grid(path, Notes())
    start = _find_header(grid.rows)
    header, numbered = grid.rows[start], zip(grid.lines[start + 1 :], grid.rows[start + 1 :], strict=True)
    body = [(line, row) for line, row in numbered if not _COMMENT.match(row[0])]
    if not body or max(len(row) - row.count("") for _, row in [(0, header), *body]) < 2:
        raise InputError(f"{path}: a sample table needs a header, a row for each sample, and a column for each trait.")
    if all(len(row) == len(header) + 1 for _, row in body):  # the R language writes no heading above the rows' names
        header = ["", *header]
    for line, row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: the row has more cells than the header has names. Name every column."
            )
    columns = [[row[at] if at < len(row) else "" for _, row in body] for at in range(len(header))]
    return sample_table_of(str(path), header, columns)


def _find_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is full enough. QIIME starts it with #, whereas cBioPortal puts rows with # above it."""
    filled = {at: len(row) - row.count("") for at, row in enumerate(rows)}
    plain = [at for at, row in enumerate(rows) if not row[0].startswith("#")]
    most = max((filled[at] for at in plain), default=0)
    least = 1 if most < 3 else most // 2 + 1  # the first cell may be empty
    start = next((at for at in plain if filled[at] >= least), 0)
    if rows[start][0] and not may_name_samples(rows[start][0]):
        for at, row in enumerate(rows[:start]):
            if row[0].startswith("#") and filled[at] >= most and (row[0][1:2] != " " or may_name_samples(row[0])):
                return at
    return start


def sample_table_of(place: str, header: Sequence[str], columns: Sequence[Sequence[str]]) -> SampleTable:
    """From the cells of a file or a DataFrame. GEO's characteristics become a column for each of their keys."""
    table: Traits = {}
    renamed: dict[str, list[str]] = {}
    headed = {without_channel(heading).casefold(): heading for heading in header}
    for at, (heading, written) in enumerate(zip(header, columns, strict=True), 1):
        if not heading and not any(written):
            continue
        name, cells = heading or f"column {at}", _one_spelling(written)
        by_key = _split_by_key(cells)
        if by_key and _CHARACTERISTICS.fullmatch(name):
            for key, values in by_key.items():
                renamed.setdefault(name, []).append(headed.get(key.casefold(), key))
                if key.casefold() not in headed:  # a sample that lacks one key has the next in its place
                    table[key] = [old or new for old, new in zip(table.get(key, values), values, strict=True)]
        elif name not in table:
            table[name] = next(iter(by_key.values())) if len(by_key) == 1 and not may_name_samples(name) else cells
        elif not is_bookkeeping_heading(name):  # ArrayExpress repeats those
            raise InputError(f"{place}: column {name!r} appears twice. Rename or delete one.")
    return SampleTable(place, table, renamed)


def _one_spelling(cells: Sequence[str]) -> list[str]:
    """Cells that look the same are all spelt as the first of them."""
    first: dict[str, str] = {}
    spelling = {cell: first.setdefault(plain_text(cell), cell) for cell in dict.fromkeys(cells)}
    return [unicodedata.normalize("NFC", spelling[cell]) for cell in cells]


def _split_by_key(cells: Sequence[str]) -> Traits:
    """For a column of cells such as `age: 41` or `age: 41; sex: F`, each key's values. Empty for any other column."""
    by_key: Traits = {}
    for row, cell in enumerate(cells):
        for part in () if is_blank(cell) else re.split(r";\s*(?=[^:;]+: )", cell):
            pair = _KEY_VALUE.fullmatch(part)
            if not pair:
                return {}
            if pair[1] not in by_key:
                by_key[pair[1]] = [""] * len(cells)
            by_key[pair[1]][row] = pair[2]
    return by_key


# Annotations and labels, which the clusters are compared with.


@dataclass(frozen=True)
class Annotations:
    """What a file says of its samples or cells, besides their expression."""

    traits: Traits = field(default_factory=dict)
    depths: list[float] | None = None  # the total count of each sample or cell
    picture_name: str = ""  # of the file's own UMAP or t-SNE
    picture: list[list[float]] | None = None  # each cell's coordinates in it

    def save(self, path: Path) -> None:
        write_json(path, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Annotations":
        return cls(**read_json(path))


Named = str | SampleTable  # a column's name or a file's, or a table that is at hand


class Label(NamedTuple):
    name: str
    cells: list[str]  # one for each sample or cell
    is_batch: bool  # by the user's word, or by its heading
    is_named: bool = True  # by the user. Other labels must stay out of the report, which people pass on.
    notes: Sequence[str] = ()  # on how its file was matched to the samples or cells
    is_named_batch: bool = False  # only such a batch is corrected for


def gather_labels(
    items: Sequence[str], traits: Traits, labels: Sequence[Named], batches: Sequence[Named]
) -> list[Label]:
    """All columns of the given files, and those of the dataset's `traits` that are named or are headed as a batch."""
    found: dict[str, Label] = {}
    headings: dict[str, str] = {}  # by the label's name, which also has its origin if another label has that heading
    flagged = [*(("--labels", given) for given in labels), *(("--batch", given) for given in batches)]
    for _, origin, label in _named_labels(items, traits, flagged):
        numbered = (f"{label.name} ({origin} {number})" for number in count(2))
        names = chain([label.name, f"{label.name} ({origin})"], numbered)
        same = (name for name, other in found.items() if other.cells == label.cells and headings[name] == label.name)
        name = next(same, None) or next(name for name in names if name not in found)
        earlier = found.get(name, label)
        is_named_batch = label.is_named_batch or earlier.is_named_batch
        is_batch = is_named_batch or is_batch_heading(label.name)
        found[name] = Label(name, label.cells, is_batch, True, [*earlier.notes, *label.notes], is_named_batch)
        headings[name] = label.name
    unnamed = (name for name in traits if is_batch_heading(name) and name not in found)
    return [*found.values(), *(Label(name, traits[name], is_batch=True, is_named=False) for name in unnamed)]


def label_file(given: str) -> Path | None:
    """The file that a value of --labels or --batch names, or None if it names a column."""
    path = Path(given).expanduser()
    return path if os.path.isfile(path) else None  # noqa: PTH113 (a name that is too long for a file is no error)


def table_named(given: Named) -> SampleTable | None:
    """The table itself, or the one in the file of that name; None for the name of a column."""
    if isinstance(given, SampleTable):
        return given
    return read_sample_table(path) if (path := label_file(given)) else None


def columns_named(
    flag: str, given: Named, items: Sequence[str], traits: Traits, tables: Sequence[Named]
) -> list[Label]:
    """All columns of a table; or those with a heading, first in the `tables` and then among the data's `traits`."""
    flagged = [*(("--labels", table) for table in tables), (flag, given)]
    return [label for source, _, label in _named_labels(items, traits, flagged) if source == flag]


def _named_labels(
    items: Sequence[str], traits: Traits, flagged: Sequence[tuple[str, Named]]
) -> Iterator[tuple[str, str, Label]]:
    """Each label's flag, its origin, and itself. A heading stands for all such columns, in the files and the data."""
    tables, named = [], []
    for flag, given in flagged:
        if (table := table_named(given)) is None:
            named.append((flag, str(given)))
            continue
        origin = Path(table.place).name
        rows = table.rows_for(items, partial=True, title=repr(origin))
        filled = {name: cells for name, cells in rows.traits.items() if any(table.columns.get(name, cells))}
        tables.append((origin, replace(table, columns=filled)))
        batches = table.batch_columns(filled) if flag == "--batch" else []
        # Removing a diagnosis as if it were a batch would remove the clusters.
        if len(batches) > 1 and not all(map(is_batch_heading, batches)):
            raise InputError(
                f"--batch: it is not clear which of {listing(batches, 12)} in {origin} are batches. Give the table "
                "with --labels, and each batch's column with --batch."
            )
        for name, cells in filled.items():
            yield flag, origin, Label(name, cells, name in batches, notes=rows.notes, is_named_batch=name in batches)
    tables.append(("own", SampleTable("", traits)))
    for flag, heading in named:
        found = [(origin, name, table) for origin, table in tables for name in table.headed(heading)]
        if not found:
            columns = list(dict.fromkeys(name for _, table in tables for name in table.columns))
            hint = f"The columns are {listing(columns, 20)}." if columns else "The data have no such columns."
            raise InputError(f"{flag} {heading} is neither a file nor a column. {hint}")
        is_batch = flag == "--batch"
        for origin, name, table in found:
            yield flag, origin, Label(name, table.columns[name], is_batch, is_named_batch=is_batch)
