"""Tables as DataFrames, to and from their files."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust.files import FORMULA, LIST_SEPARATOR, write_tsv
from clustrobust.store.columns import COLUMNS, COUNT_COLUMNS, TEXT_COLUMNS


def frame_of(table: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One of the tables in `COLUMNS`. A column that a row lacks is blank, and a list of sentences shares one cell."""
    columns = COLUMNS[table].split()
    cells = ({key: row[key] for key in columns if key in row} for row in rows)
    joined = [
        {key: LIST_SEPARATOR.join(cell) if isinstance(cell, list) else cell for key, cell in row.items()}
        for row in cells
    ]
    # As objects, since a blank would turn a column of counts into floats.
    return pd.DataFrame(joined, columns=columns, dtype=object)


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_tsv(path, list(frame), frame.astype(object).where(frame.notna(), None).to_numpy().tolist())


def read_frame(path: Path) -> pd.DataFrame:
    """A table from `write_frame`. A blank is "" in a column of text, and NaN in a column of numbers."""
    columns = pd.read_csv(path, sep="\t", nrows=0).columns
    text = [column for column in columns if column in TEXT_COLUMNS]
    frame = pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values={column: ["", "NA"] for column in columns if column not in text},
    )
    for column in text:
        frame[column] = frame[column].str.replace(f"^'(?={FORMULA.pattern})", "", regex=True)
    return frame


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """A copy of a table of `choose`, with the same types whether or not it has been through a file."""

    def converted(column: pd.Series) -> pd.Series:
        if column.name in TEXT_COLUMNS:
            return column.astype(object).where(column.notna(), "").astype(str)
        if column.name in COUNT_COLUMNS:
            return column.astype("Int64" if column.isna().any() else int)
        return column.astype(float)

    return pd.DataFrame({name: converted(column) for name, column in table.items()})


def with_categories(obs: pd.DataFrame) -> pd.DataFrame:
    """obs.tsv, with its cluster numbers as categories of strings, which is how scanpy stores them."""

    def categories(numbers: pd.Series) -> pd.Categorical:
        codes = numbers.fillna(0).to_numpy(int) - 1
        names = [str(number) for number in range(1, codes.max() + 2)]
        return pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))

    levels = [name for name in obs if name != "item" and not str(name).endswith("confidence")]
    return obs.assign(**{str(name): categories(obs[name]) for name in levels})
