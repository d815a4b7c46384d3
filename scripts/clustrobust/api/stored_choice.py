"""A result of `choose`, put together again from a results folder."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.api.clusters import GroupChoice, GroupWork
from clustrobust.api.gene_modules import Choice, GeneWork
from clustrobust.api.result import Contents, Origin
from clustrobust.errors import InputError
from clustrobust.files import read_json
from clustrobust.selection.stored import Output
from clustrobust.store.dataframes import read_frame
from clustrobust.store.freshness import is_current, jobs_behind
from clustrobust.store.layout import GENE_LEVELS, STEPS, SUMMARY, Layout, key, steps_for
from clustrobust.store.status import Metadata, Status
from clustrobust.tables.choice import INDENT


def as_result(contents: Contents, level: str) -> Any:
    if level != "chosen" and level not in contents.picked["levels"]:
        return {}
    return Choice(contents, level) if contents.origin.items == "genes" else GroupChoice(contents, level)


def load_contents(layout: Layout, dataset: str, row: Mapping[str, Any], files: Sequence[Path]) -> Contents:
    """`row` is the dataset's in tables/choice.tsv, and `files` are its tables."""
    folder, steps = layout.choices / dataset, steps_for(row["clustered"])
    levels = {folder / subfolder: level for level, subfolder in GENE_LEVELS.items()}
    tables: dict[str, dict[str, dict[str, pd.DataFrame]]] = {step: {} for step in steps}
    for file in files:
        step = next(step for step in steps if file in STEPS[step].files(folder))
        tables[step].setdefault(file.stem, {})[levels[file.parent]] = read_frame(file)
    if missing := [name for name in ("members", "clusters", "candidates") if name not in tables[steps[0]]]:
        raise InputError(f"{folder / missing[0]}.tsv is missing. Run `clustrobust choose --out {layout.root}` again.")

    gathered = Status.find(layout.study_status("write_choice")) or Status("unknown")
    listed = ["prepare", *gathered.metadata.get("steps", {}).get(dataset, [])]
    statuses = {step: status for step in listed if (status := Status.find(layout.status(step, key(dataset))))}
    picked = statuses.get(steps[0])
    if picked and "algorithms" in picked.metadata:  # the last step only draws
        outputs = {step: Output(tables[step], statuses[step].metadata) for step in steps[:-1] if _is_ok(statuses, step)}
    else:
        picked, outputs = None, {step: Output(found, {}) for step, found in tables.items()}
        outputs[steps[0]].metadata.update(_from_results_alone(folder, row, tables[steps[0]]))

    provenance = read_json(layout.choice_provenance) if layout.choice_provenance.exists() else {}
    config = provenance.get("config", {})
    config |= {"choose": config.get("choose", {}) | {"items": row["clustered"]}}
    record = statuses["prepare"].metadata if "prepare" in statuses else {}
    names, rows = _names(tables[steps[0]]["members"]["chosen"], gathered.metadata.get("index"))
    origin = Origin(dataset, record, config, names, rows, versions=provenance.get("versions", {}))
    failures = {step: status.reason for step, status in statuses.items() if step in steps[:-1] and not status.ok}
    return Contents(origin, outputs, partial(_load_work, layout, origin, picked), failures=failures)


def _is_ok(statuses: Mapping[str, Status], step: str) -> bool:
    return step in statuses and statuses[step].ok


def _names(members: pd.DataFrame, saved: Mapping[str, Any] | None) -> tuple[pd.Index, Any]:
    """The names and their positions in the input. A result that was `saved` from Python has its caller's index."""
    if saved is None:
        names = pd.Index((members.drop_duplicates("row") if "row" in members else members)["item"])
        return names, np.arange(len(names))
    values = [tuple(name) if isinstance(name, list) else name for name in saved["values"]]
    return pd.Index(values).set_names(saved["names"]), np.array(saved["rows"])


def _load_work(layout: Layout, origin: Origin, picked: Status | None) -> GeneWork | GroupWork:
    """`picked` is the status that the tables were read with, since the folder may have been written to since."""
    path, work = layout.status(steps_for(origin.items)[0], key(origin.dataset)), layout.work / key(origin.dataset)
    if picked and path.exists() and Status.find(path) != picked:
        raise InputError(f"{layout.root} has another result now. Load it again.")
    matched = layout.status("associate_traits" if origin.items == "genes" else "compare_labels", key(origin.dataset))
    jobs = [path, matched, *jobs_behind(path)]
    try:
        if picked and "seed" in origin.config and all(map(is_current, jobs)):
            return (GeneWork if origin.items == "genes" else GroupWork).load(work, origin, picked.metadata)
    except FileNotFoundError:
        pass
    raise InputError(
        f"This needs working files that {layout.work} lacks, or has from an earlier version. Run `clustrobust choose "
        f"--out {layout.root}` again, or save the result again if it came from Python."
    )


def _from_results_alone(folder: Path, row: Mapping[str, Any], tables: Mapping[str, Any]) -> Metadata:
    """The answer's metadata, for a folder that has no work/, or has it from an earlier release."""
    candidates = tables["candidates"]["chosen"].to_dict("records")
    levels = {}
    for level in tables["clusters"] if row.get("algorithm") else ():
        own = next((found for found in candidates if found["level"] == level), row)  # a consensus has one candidate
        levels[level] = {"algorithm": own["algorithm"], "run": own["run"], "method": row.get("method") or "single run"}
        if level == "components":
            levels[level] = {"algorithm": "ica", "run": None, "method": "components"}
        levels[level]["source"] = ":".join(filter(None, [levels[level]["algorithm"], levels[level]["run"]]))
    summary = (folder / SUMMARY).read_text(encoding="utf-8") if (folder / SUMMARY).exists() else ""
    headline, *lines = re.sub(rf"\n {{{INDENT}}}", " ", summary).splitlines() or [row["verdict"]]
    within = re.search(r" within (cluster \d+ of [^\s;]+?),?(?= |;|$)", headline)
    return {
        "row": {"borderline": "no", **row},
        "levels": levels,
        "within": within[1] if within else "",
        "headline": headline.removeprefix(f"{folder.name}: "),
        "lines": [(line[:INDENT].strip(), line[INDENT:]) for line in lines],
        "unscored": [],
        "notes": [],
    }
