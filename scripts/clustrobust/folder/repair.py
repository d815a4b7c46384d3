"""Clearing away what is damaged, so that it is made again."""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from pathlib import Path

from clustrobust.files import checksum, sha256
from clustrobust.folder import choices
from clustrobust.folder.layout import SHUFFLED, Layout, key
from clustrobust.folder.records import MADE_BY, is_outdated, statuses_of, study_statuses, working_files, written_files
from clustrobust.folder.status import Status

DATASET_STEPS = (
    *("download", "download_platform", "generate", "prepare", "count_edges", "scan_threshold", "build_graph"),
    *("plan_folds", "weigh_evidence", *choices.STEPS),
)
SWEEP_STEPS = ("sweep", "assess", "measure_scorecard", "score_candidates", "resample_groups")


def clear_damage(
    layout: Layout, datasets: Sequence[str], algorithms: Sequence[str], owned: Collection[Path]
) -> Iterator[str]:
    """Move aside each file that is not as its job wrote it, since the change may be a user's edit; and say so."""
    folders = (key(name) + copy for name in datasets for copy in ("", SHUFFLED))
    statuses = [status for folder in folders for status in statuses_of(layout, folder)]
    statuses += (status for status in study_statuses(layout) if status in owned)
    expected = written_files(statuses)
    # After a run that stopped early, a copy may merely be waiting for its new content.
    tables = layout.work / "write_tables.status.json"
    kinds = MADE_BY if tables.exists() and not is_outdated(tables) else ()
    for kind, dataset, algorithm in product(kinds, datasets, algorithms):
        table, _ = working_files(layout, kind, dataset, algorithm)
        if recorded := expected.get(Path(os.path.normpath(table))):
            expected[layout.published(kind, dataset, algorithm)] = recorded
    # Any other JSON file in a dataset's folder may be that of a user's own rule.
    known = (
        file for file in statuses if file in owned or file.stem in DATASET_STEPS or file.parent.name in SWEEP_STEPS
    )
    damaged = [status for status in known if Status.find(status) is None]
    damaged += (file for file, recorded in expected.items() if checksum(file) not in (recorded, None))
    for file in damaged:
        if file.exists():
            kept = set_aside(layout, file).relative_to(layout.root)
            yield f"{file.absolute()} is damaged or was changed, so it is made again. The old one is now {kept}."


def set_aside(layout: Layout, file: Path) -> Path:
    kept = layout.work / "set.aside" / f"{sha256(file)[:8]}-{file.name}"
    kept.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(file, kept))
