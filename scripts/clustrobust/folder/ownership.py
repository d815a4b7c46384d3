"""Which files in a results folder are the study's own. It writes over, or deletes, no others."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

from clustrobust.errors import InputError
from clustrobust.files import checksum, read_json
from clustrobust.folder.catalogue import COLUMNS, OPTIONAL_FIGURES, PAPER_FIGURES
from clustrobust.folder.choices import all_files
from clustrobust.folder.layout import SHUFFLED, Layout, key
from clustrobust.folder.records import statuses_of, written_files
from clustrobust.folder.status import Status

STUDY_JOBS = (
    *("check_datasets", "write_tables", "draw_figures", "write_report"),
    *("write_sensitivity", "write_scorecard", "write_choice"),
)
LISTS = ("finished.algorithms", "finished.readings")
MOST_NAMED = 5


def reserved_paths(layout: Layout, datasets: Sequence[str], algorithms: Sequence[str]) -> list[Path]:
    """Every file, or whole folder, that any target of such a study may write."""
    keys = [key(name) + copy for name in datasets for copy in ("", SHUFFLED)]
    return [
        layout.root / "report.html",
        layout.provenance,
        layout.choice_provenance,
        *(file for name in datasets for file in all_files(layout.choices / name)),
        *layout.tables(COLUMNS),
        *layout.figures(PAPER_FIGURES + OPTIONAL_FIGURES),
        *(place(*names) for place in (layout.memberships, layout.items) for names in product(datasets, algorithms)),
        *(layout.work / name for name in keys),
        *(layout.work / f"{job}.status.json" for job in STUDY_JOBS),
        *(layout.work / f"{job}.json" for job in LISTS),
        *(layout.logs / name for name in (*keys, "publish", "jobs.tsv")),
        *(layout.logs / f"{job}.log" for job in STUDY_JOBS + LISTS),
    ]


def refuse_collisions(layout: Layout, reserved: Collection[Path], inputs: Iterable[Path]) -> None:
    """Raise, having written nothing, if the study would write over an input or a file that is not its own."""
    owned = owned_paths(layout, reserved)
    at_risk = {path.resolve() for path in owned}
    for given in inputs:
        if not at_risk.isdisjoint([given.resolve(), *given.resolve().parents]):
            raise InputError(f"the study would overwrite its own input, {given}. Copy that file elsewhere first.")
    unlisted = [path for path in reserved if path not in owned and os.path.lexists(path)]
    if foreign := [str(path.relative_to(layout.root)) for path in _not_vouched_for(layout, unlisted)]:
        more = f" and {len(foreign) - MOST_NAMED} more" * (len(foreign) > MOST_NAMED)
        raise InputError(
            f"{layout.root.absolute()} holds {', '.join(foreign[:MOST_NAMED])}{more}, which clustrobust did not write "
            "and would replace. Choose another results folder (--out, or `results` in the config), or move "
            "what is named."
        )


@contextmanager
def owning(layout: Layout, reserved: Collection[Path]) -> Iterator[None]:
    """Paths are listed before they are written, so that a killed run leaves no file of its own unlisted."""
    _save(layout, {*owned_paths(layout, reserved), *reserved})
    try:
        yield
    finally:
        with suppress(OSError):  # the longer list serves too
            _save(layout, filter(os.path.lexists, owned_paths(layout, reserved)))


def owned_paths(layout: Layout, reserved: Collection[Path] = ()) -> set[Path]:
    if listed := Status.find(layout.owned_file):
        return {layout.root / name for name in listed.facts["paths"]}
    if not _is_results_folder(layout):
        return set()
    # A folder of format 1 has no list, nor has one whose work/ was deleted or damaged.
    published = layout.published_sweeps()
    swept = [names for names in published if layout.status("sweep", *map(key, names)).exists()]
    paths = [*reserved, *(place(*names) for place in (layout.memberships, layout.items) for names in swept)]
    if request := list(layout.work.glob("request.*")):
        paths += [*request, layout.workflow_log]
    return set(filter(os.path.lexists, paths))


def _is_results_folder(layout: Layout) -> bool:
    provenance = layout.choice_provenance if layout.choice_provenance.exists() else layout.provenance
    with suppress(OSError, ValueError, TypeError, KeyError):
        return layout.lock_file.exists() or "clustrobust" in read_json(provenance)["versions"]
    return False


def _not_vouched_for(layout: Layout, paths: Sequence[Path]) -> Iterator[Path]:
    """A job that was run by hand, from a printed command, leaves its status but adds nothing to the list."""
    recorded = set(written_files(statuses_of(layout)).values()) if paths else set()
    for path in paths:
        statuses = [
            *statuses_of(layout, path.name),
            *(layout.work / f"{path.stem}{end}.json" for end in ("", ".status")),
        ]
        has_status = path.parent in (layout.work, layout.logs) and any(map(Status.find, statuses))
        if not has_status and not (path.is_file() and checksum(path) in recorded):
            yield path


def _save(layout: Layout, paths: Iterable[Path]) -> None:
    """As a status, which shows when it is damaged."""
    Status("ok", facts={"paths": sorted(str(path.relative_to(layout.root)) for path in paths)}).save(layout.owned_file)
