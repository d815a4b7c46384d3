"""Which files in a results folder may be replaced or deleted: those whose checksum is on record, and no others.

Any other file in the way is refused. If its path is on record, it is an edited result, or one that a killed job left,
and is moved to a backup folder instead. Only logs and the working folders are known by their names alone.
"""

import os
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.files import checksum, read_json, rows_if_readable, sha256
from clustrobust.store.columns import COLUMNS, OPTIONAL_FIGURES, PAPER_FIGURES
from clustrobust.store.layout import SHUFFLED, Layout, all_files, key
from clustrobust.store.status import Status, located

MOST_NAMED = 5


def reserved_paths(layout: Layout, datasets: Sequence[str], algorithms: Sequence[str]) -> list[Path]:
    """Every result, and every working folder, that any target of such a study may write."""
    keys = [key(name) + copy for name in datasets for copy in ("", SHUFFLED)]
    return [
        *(layout.report, layout.provenance, layout.choice_provenance, layout.logs / "jobs.tsv"),
        *(file for name in datasets for file in all_files(layout.choices / name)),
        *layout.tables(COLUMNS),
        *layout.figures(PAPER_FIGURES + OPTIONAL_FIGURES),
        *(place(*names) for place in (layout.memberships, layout.items) for names in product(datasets, algorithms)),
        *(folder / name for folder in (layout.work, layout.logs) for name in (*keys, "publish")),
    ]


class Record:
    """What the jobs' statuses say that they wrote, and what the folder's manifest says, which outlasts work/."""

    def __init__(self, layout: Layout, wanted: Collection[Path] = ()) -> None:
        """`wanted` are the paths that a run is going to write."""
        self.layout, self.wanted = layout, wanted
        manifest = Status.find(layout.manifest)
        self.listed = located(manifest.wrote, layout.manifest) if manifest else self._unverified()
        self.checksums = set(self.listed.values())
        self.written: set[Path] = set()
        for path in layout.statuses():
            if status := Status.find(path):
                self.written.update(located(status.after | status.wrote, path))
                self.checksums.update([checksum(path), *status.wrote.values()])
                # A job that was run by hand, from a printed command, is not in the manifest.
                top = layout.work / path.relative_to(layout.work).parts[0]
                self.listed |= dict.fromkeys([top, layout.log_of(top) if top == path else layout.logs / top.name])
        self.checksums.discard(None)

    def _unverified(self) -> dict[Path, str | None]:
        """A folder of format 1 or 2 has no manifest. Its paths are on record, so that a run can back them up."""
        layout = self.layout
        is_results_folder = layout.lock_file.exists() or any(map(Status.find, layout.statuses()))
        for provenance in (layout.provenance, layout.choice_provenance):
            with suppress(OSError, ValueError, TypeError, KeyError):
                is_results_folder |= "clustrobust" in read_json(provenance)["versions"]
        if not is_results_folder:
            return {}
        listed = {(row.get("dataset"), row.get("algorithm")) for row in rows_if_readable(layout.table("robustness"))}
        swept = [
            names
            for names in layout.published_sweeps()
            if names in listed or layout.status("sweep", *map(key, names)).exists()
        ]
        chosen = {row.get("dataset") for row in rows_if_readable(layout.table("choice"))}
        paths = [*self.wanted, *(place(*names) for place in (layout.memberships, layout.items) for names in swept)]
        paths += (file for folder in layout.choices.glob("*") if folder.name in chosen for file in all_files(folder))
        paths += [*layout.logs.glob("*.log"), *layout.work.glob("*.json"), *layout.work.glob("request.*")]
        return dict.fromkeys(filter(os.path.lexists, paths))

    def is_ours(self, file: Path) -> bool:
        return checksum(file) in self.checksums

    def results(self) -> list[Path]:
        """The files outside work/ and logs/ that are on record."""
        paths = self.written.union(self.listed)
        return sorted(path for path in paths if not self.layout.is_working(path) and os.path.lexists(path))

    def refuse_others(
        self, inputs: Iterable[Path] = (), how_to_choose: str = "--out, or `results` in the config"
    ) -> None:
        """Raise, having written nothing, if the run would write over an input or a file that is not on record."""
        known = self.written.union(self.listed)
        at_risk = {path.resolve() for path in known}
        for given in inputs:
            if given.exists() and not at_risk.isdisjoint([given.resolve(), *given.resolve().parents]):
                raise InputError(f"the study would overwrite its own input, {given}. Copy that file elsewhere first.")
        in_the_way = [
            path
            for path in self.wanted
            if os.path.lexists(path) and not self.is_ours(path) and known.isdisjoint([path, *path.parents])
        ]
        in_the_way += (path for path in self.results() if not path.is_file())
        if names := [os.path.relpath(path, self.layout.root) for path in dict.fromkeys(in_the_way)]:
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            raise InputError(
                f"{self.layout.root} holds {', '.join(names[:MOST_NAMED])}{more}, which clustrobust did not write and "
                f"would replace. Choose another results folder ({how_to_choose}), or move what is named."
            )

    def back_up_others(self) -> None:
        files = sorted(self.written.union(self.results()))
        others = [file for file in files if file.is_file() and not self.is_ours(file)]
        for number, file in enumerate(others):
            kept = self.layout.backups / f"{sha256(file)[:8]}-{key(file.parent.name)}-{file.name}"
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, kept)
            if number < MOST_NAMED:
                is_edited = file in self.written or self.listed[file]
                why = "is damaged or was changed, so it is made again" if is_edited else "may not be clustrobust's own"
                print(f"Warning: {file} {why}. It was moved to {kept.relative_to(self.layout.root)}.", file=sys.stderr)
        if len(others) > MOST_NAMED:
            print(f"Warning: {len(others) - MOST_NAMED} more files were moved to that folder.", file=sys.stderr)

    def save(self) -> None:
        """A path is listed before it is written, so that a killed run leaves none of its files off the record."""
        working = [path for path in self.listed if self.layout.is_working(path) and os.path.lexists(path)]
        wanted = [path for path in self.wanted if self.listed.keys().isdisjoint(path.parents)]
        entries: dict[Path, str | None] = dict.fromkeys([*working, *wanted])
        entries |= {file: checksum(file) if self.is_ours(file) else self.listed.get(file) for file in self.results()}
        names = {os.path.relpath(path, self.layout.root): entries[path] for path in sorted(entries)}
        Status("ok", wrote=names).save(self.layout.manifest)
