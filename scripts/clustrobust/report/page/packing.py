"""Data for the page's scripts. A packet is gzipped JSON in base64, which the page unpacks when it needs it."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from clustrobust.report.tables import Row


class Source(NamedTuple):
    """One dataset's items, and their clusters from `choose` or from the study."""

    key: str  # in links
    dataset: str
    title: str
    unit: str  # what an item is
    names: str  # a packet, which every search reads
    details: str  # a packet


def packet(content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def names_packet(ids: Sequence[str], symbols: Sequence[str]) -> str:
    return packet({"ids": list(ids), "symbols": list(symbols) if any(symbols) else []})


def coded(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Few distinct texts, and each item's position among them."""
    codes, distinct = pd.factorize(pd.Series(texts, dtype=object))
    return {"texts": distinct.tolist(), "codes": codes.tolist()}


def grouped_table(rows: Sequence[Row], by: Sequence[str]) -> dict[str, Any]:
    """Rows in groups that share the columns `by`, as far as the table has them, to six significant digits."""
    columns = list(rows[0]) if rows else []
    keys = [column for column in columns if column in by]
    rest = [column for column in columns if column not in keys]
    groups: dict[tuple[str, ...], list[list[Any]]] = {}
    for row in rows:
        cells = [float(f"{row[column]:.6g}") if type(row[column]) is float else row[column] for column in rest]
        groups.setdefault(tuple(row[key] for key in keys), []).append(cells)
    return {"columns": keys + rest, "groups": list(groups.items())}
