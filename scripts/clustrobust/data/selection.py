"""The rows and columns that --samples and --drop-rows leave in, whichever way round the file is."""

from collections.abc import Sequence
from pathlib import Path

from clustrobust.data.notes import Notes
from clustrobust.data.patterns import Patterns, flags
from clustrobust.data.source import Reading
from clustrobust.errors import InputError


def pick_rows(path: Path, ids: Sequence[str], reading: Reading, notes: Notes) -> list[int]:
    return (_pick_samples if reading.transpose else _pick_items)(path, ids, reading, notes)


def pick_columns(path: Path, names: Sequence[str], reading: Reading, notes: Notes) -> list[int]:
    return (_pick_items if reading.transpose else _pick_samples)(path, names, reading, notes)


def _pick_samples(path: Path, names: Sequence[str], reading: Reading, notes: Notes) -> list[int]:
    what = "rows" if reading.transpose else "columns"
    reading.samples.require_matches("--samples", names, f"{what} of numbers", f"{path}: ")
    return _kept(path, names, list(map(reading.samples.allows, names)), what, "--samples", notes)


def _pick_items(path: Path, names: Sequence[str], reading: Reading, notes: Notes) -> list[int]:
    gone = [name for entry in notes.left_out for name in entry.names]
    if idle := Patterns(reading.drop_rows.wanted).idle([*gone, *names]):
        notes.warn(f"{flags('--drop-rows', idle)} matches no item. A pattern covers the whole id, in its own case.")
    wanted = [not reading.drop_rows.picks(name) for name in names]
    return _kept(path, names, wanted, "columns" if reading.transpose else "rows", "--drop-rows", notes)


def _kept(path: Path, names: Sequence[str], wanted: Sequence[bool], what: str, flag: str, notes: Notes) -> list[int]:
    if not any(wanted):
        raise InputError(f"{path}: {flag} leaves none of the {what}. Narrow its patterns.")
    notes.leave_out(what, [name for name, kept in zip(names, wanted, strict=True) if not kept], f"by {flag}")
    return [at for at, kept in enumerate(wanted) if kept]
