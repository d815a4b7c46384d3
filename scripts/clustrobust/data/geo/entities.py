"""The entities of a SOFT file, such as its platform, samples and subsets, as GEOparse reads them.

GEOparse accepts a table that is cut off, reads the ids NA and 007 as a gap and as 7, and takes a stray quote to join
rows. So it is given whole tables only, without quotes, and with a letter before each id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from GEOparse.GEOparse import parse_entry_name, parse_metadata, parse_table_data

from clustrobust.data.geo.record import AGAIN
from clustrobust.errors import InputError

_GUARD = "x"


@dataclass(frozen=True)
class Entity:
    kind: str  # in lower case
    name: str
    line: int
    lines: Sequence[str]

    @cached_property
    def metadata(self) -> dict[str, list[str]]:
        """By key, less the entity's own prefix: !Sample_title is under "title"."""
        return {key.lower(): values for key, values in parse_metadata(self.lines).items()}

    def first(self, key: str) -> str:
        return self.metadata.get(key, [""])[0]

    def table(self, path: Path) -> pd.DataFrame:
        """Under its ids, as written. It is empty if the entity has none."""
        marks = [line.rstrip().lower().partition("_table_")[2] if line[:1] == "!" else "" for line in self.lines]
        if "begin" not in marks:
            return pd.DataFrame()
        place = f"{path}, line {self.line}: the table of {self.name}"
        if "end" not in marks:
            raise InputError(f"{place} is cut off. {AGAIN}")
        rows = [line.replace('"', "") for line in self.lines[marks.index("begin") + 1 : marks.index("end")]]
        try:
            table = parse_table_data([_GUARD + row.lstrip(" ") for row in rows if row.strip()])
        except pd.errors.ParserError:
            table = None
        if table is None or not isinstance(table.index, pd.RangeIndex):
            raise InputError(f"{place} has a row with more cells than its header. {AGAIN}")
        if table.empty:
            return table
        ids = [cell.removeprefix(_GUARD).strip() for cell in table.iloc[:, 0]]
        return table.iloc[:, 1:].set_axis(ids).rename(columns=str.strip)


def entities(lines: Sequence[str]) -> list[Entity]:
    starts = [at for at, line in enumerate(lines) if line.startswith("^")]
    return [
        Entity(
            lines[at][1:].partition("=")[0].strip().lower(), parse_entry_name(lines[at]), at + 1, lines[at + 1 : end]
        )
        for at, end in zip(starts, [*starts[1:], len(lines)], strict=False)
    ]


def sample_groups(found: Sequence[Entity], samples: Sequence[str]) -> dict[str, list[str]]:
    """A DataSet's subsets: for each factor, such as time, each sample's level. It is blank where there is none."""
    levels: dict[str, dict[str, str]] = {}
    for subset in (entity for entity in found if entity.kind == "subset"):
        members = (name.strip() for name in subset.first("sample_id").split(","))
        levels.setdefault(subset.first("type"), {}).update(dict.fromkeys(members, subset.first("description")))
    return {factor: [level.get(sample, "") for sample in samples] for factor, level in levels.items()}
