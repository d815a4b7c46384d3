"""`clustrobust.load`: a results folder, from Python."""

import os
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import pandas as pd

from clustrobust.api.display import Display
from clustrobust.api.runs import label_frame, membership_frame, settings_frame
from clustrobust.errors import InputError
from clustrobust.files import checksum, read_json
from clustrobust.folder.catalogue import COLUMNS
from clustrobust.folder.choices import LEVELS, all_files
from clustrobust.folder.frames import read_frame
from clustrobust.folder.layout import Layout, key
from clustrobust.folder.records import (
    CHANGED,
    changed_source,
    flaw_of_copy,
    flaws_of_tables,
    has_records,
    is_as_recorded,
    written_files,
)
from clustrobust.memberships.cells import parse_run
from clustrobust.memberships.stored import load_runs
from clustrobust.runs import Run
from clustrobust.schema import unknown

AGAIN = "Run the study again, which redoes only what it must."


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open the results folder of a study.

    Parameters
    ----------
    folder : str or path
        The folder that holds `tables/` and `memberships/`: the `--out` of `clustrobust run`.

    Returns
    -------
    Results

    Warns
    -----
    UserWarning
        If a table is left out as damaged or outdated, or a dataset's file has changed since it was clustered.

    Notes
    -----
    The tables are read at once, and memberships when they are asked for. Nothing is written or clustered.
    docs/outputs.md describes the folder.
    """
    results = open_results(Path(folder).expanduser())
    if results.tables.flaws:
        left_out = ", ".join(results.tables.flaws)
        warnings.warn(f"Damaged or outdated tables are left out: {left_out}. {AGAIN}", stacklevel=2)
    for message in results.changed.values():
        warnings.warn(message, stacklevel=2)
    return results


def open_results(root: Path) -> "Results":
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the results folder of a study.")
    results = Results(root)
    if not Layout(root).published_sweeps() and not any(map(Path.exists, Layout(root).tables(["robustness", "choice"]))):
        near = [table.parents[1] for top in (root, root.parent) for table in top.glob("tables/robustness.tsv")]
        near += sorted(table.parents[1] for table in root.glob("*/tables/robustness.tsv"))
        remedy = f"Did you mean {near[0]}?" if near else "Give the results folder of a finished study."
        raise InputError(f"{root} holds no tables or memberships. {remedy}")
    return results


class Tables(dict[str, pd.DataFrame]):
    """The tables that are whole and current. `flaws` says what is wrong with each of the others."""

    def __init__(self, layout: Layout) -> None:
        self.flaws: dict[str, str] = {}
        recorded = flaws_of_tables(layout)
        for name in sorted(name for name in COLUMNS if layout.table(name).exists()):
            path = layout.table(name)
            try:
                if path in recorded:
                    self.flaws[name] = f"{path} {recorded[path]}. {AGAIN}"
                else:
                    self[name] = read_frame(path)
            except (OSError, ValueError) as error:
                self.flaws[name] = f"{path} cannot be read ({error}). {AGAIN}"

    def __missing__(self, name: str) -> NoReturn:
        if name in self.flaws:
            raise InputError(self.flaws[name])
        raise KeyError(unknown("table", name, self) if self else "The study has no tables yet. Let it finish.")

    def __repr__(self) -> str:
        return f"Tables: {', '.join(self)}"


class Results:
    """A study's results, from `load`.

    Attributes
    ----------
    folder : Path
    tables : dict of DataFrames
        Each of the study's files in `tables/`, by its name without ".tsv". A blank is NaN among numbers, and ""
        among text.
    sweeps : list of (str, str)
        Each dataset and algorithm of the study that has current memberships.
    unlisted : set of (str, str)
        Those whose memberships are in an older folder, but not in its tables. They open with a warning.
    changed : dict of str
        A warning for each dataset whose file has changed since it was clustered.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 (the records name files without "..")
        layout = self._layout = Layout(self.folder)
        self.tables = Tables(layout)
        stored = layout.published_sweeps()
        recorded = [names for names in stored if has_records(layout, *names)]
        self._flaws = {names: flaw for names in recorded if (flaw := flaw_of_copy(layout, "memberships", *names))}
        # Without records, only the tables can tell what belongs to the study.
        self.unlisted = set(stored) - set(recorded) - self._listed() if "robustness" in self.tables else set()
        self.sweeps = [names for names in stored if names not in self._flaws and names not in self.unlisted]
        chosen = self.tables["choice"]["dataset"] if "choice" in self.tables else ()
        self.changed = {
            dataset: f"{source} has changed since it was clustered. The results are of its earlier content."
            for dataset in dict.fromkeys([*(dataset for dataset, _ in stored), *chosen])
            if (source := changed_source(layout, dataset))
        }

    def _listed(self) -> set[tuple[str, str]]:
        columns = {"robustness": "algorithm", "sensitivity": "reading"}
        frames = [self.tables[name][["dataset", column]] for name, column in columns.items() if name in self.tables]
        return {names for frame in frames for names in frame.itertuples(index=False, name=None)}

    def memberships(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """Every input item x runs, as in `SweepResult.memberships`.

        Clusters count from 0, which is one less than in the file. -1 is unclustered or set aside, and an item in two
        clusters has both, as "3|7".
        """
        return membership_frame(*self.runs(dataset, algorithm))

    def labels(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """The memberships as integers, as in `SweepResult.labels`: an item in two clusters has the first."""
        return label_frame(*self.runs(dataset, algorithm))

    def choice(self, dataset: str, level: str = "chosen") -> dict[str, pd.DataFrame]:
        """The tables that `choose` wrote for a dataset, such as "members". `level` may be "coarser" or "finer"."""
        if not self._layout.table("choice").exists():
            raise InputError(f"{self.folder} holds no choice. Run `clustrobust choose --out {self.folder}`.")
        rows = self.tables["choice"].set_index("dataset")
        _check_known("dataset", dataset, rows.index.tolist())
        _check_known("level", level, LEVELS)
        if (status := rows["status"][dataset]) != "ok":
            kind = "modules" if rows.get("clustered", {}).get(dataset, "genes") == "genes" else "clusters"
            raise InputError(f"{dataset} has no {kind} ({status}): {rows['reason'][dataset]}")
        folder = self._layout.choices / dataset
        tables = [file for file in all_files(folder) if file.parent == folder / LEVELS[level] and file.suffix == ".tsv"]
        recorded = written_files([self._layout.choice_status])
        if changed := [file for file in tables if file in recorded and checksum(file) != recorded[file]]:
            raise InputError(f"{changed[0]} {CHANGED}. {AGAIN}")
        return {file.stem: read_frame(file) for file in tables if file.exists()}

    def settings(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """A row for each run: its main setting, all that was varied, and its seed. It needs the study's `work/`."""
        self._check(dataset, algorithm)
        stored = self._layout.status("sweep", key(dataset), key(algorithm)).with_suffix(".npz")
        if not stored.exists() or not is_as_recorded(stored, stored.with_suffix(".json")):
            raise InputError(
                f"{stored} is missing or damaged. Run the study again, or read the settings from the runs' names."
            )
        return settings_frame([run if run.settings else self._with_fields(run, stored) for run in load_runs(stored)])

    def _with_fields(self, run: Run, stored: Path) -> Run:
        """An older folder has the values in the sweep's status, where paraclique's may stand under the wrong names."""
        setting, _, text = run.name.partition("=")
        values = {str(value): value for value in read_json(stored.with_suffix(".json"))["facts"]["values"].values()}
        provenance = self._layout.provenance
        seed = read_json(provenance)["seed"] if provenance.exists() else None
        return replace(run, settings={setting: values[text] if text in values else int(text)}, seed=seed)

    def runs(self, dataset: str, algorithm: str) -> tuple[list[Run], pd.Index]:
        """The memberships in the library's own form, and the items' ids."""
        self._check(dataset, algorithm)
        path = self._layout.memberships(dataset, algorithm)
        try:
            cells = pd.read_csv(path, sep="\t", header=None, dtype=str, na_filter=False)
        except (OSError, EOFError, ValueError) as error:
            raise InputError(f"{path} cannot be read ({error}). {AGAIN}") from None
        (_, *items), *columns = cells.T.to_numpy().tolist()
        return [parse_run(name, labels) for name, *labels in columns], pd.Index(items, name="item")

    def _check(self, dataset: str, algorithm: str) -> None:
        rows = self.tables["robustness"].itertuples() if "robustness" in self.tables else ()
        failed = {(row.dataset, row.algorithm): row for row in rows if row.status != "ok"}
        if row := failed.get((dataset, algorithm)):
            raise InputError(f"{algorithm} has no result on {dataset} ({row.status}): {row.reason}")
        if flaw := self._flaws.get((dataset, algorithm)):
            raise InputError(f"{self._layout.memberships(dataset, algorithm)} {flaw}. {AGAIN}")
        if (dataset, algorithm) in self.unlisted:
            warnings.warn(
                f"{algorithm} on {dataset} is not in the study's tables, and may be of other data.", stacklevel=4
            )
            return
        was_swept = self._layout.status("sweep", key(dataset), key(algorithm)).exists()
        if was_swept and (dataset, algorithm) not in self.sweeps:
            raise InputError(f"{algorithm} on {dataset} is no longer part of the study, or has not finished. {AGAIN}")
        known = sorted({*self.sweeps, *failed})
        _check_known("dataset", dataset, dict.fromkeys(name for name, _ in known))
        _check_known("algorithm", algorithm, [name for on, name in known if on == dataset])

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        facts = [("Tables", ", ".join(self.tables) or "none yet")]
        if "robustness" in self.tables:
            scores = self.tables["robustness"]
            facts.insert(0, ("Sweeps", ", ".join(f"{n} {word}" for word, n in scores["status"].value_counts().items())))
            cells = scores.assign(
                cell=scores["robustness"].astype(object).where(scores["status"] == "ok", scores.status)
            )
            table = cells.pivot(index="dataset", columns="algorithm", values="cell").rename_axis(columns=None)
            table = table.loc[scores["dataset"].unique(), scores["algorithm"].unique()].reset_index(
                names="R on dataset"
            )
        elif "choice" in self.tables:
            table = self.tables["choice"][["dataset", "verdict", "algorithm", "run", "clusters"]]
        else:
            table = pd.DataFrame(self.sweeps, columns=["dataset", "algorithm"])
        footer = "See .tables[name], .choice(dataset), and .memberships, .labels and .settings(dataset, algorithm)."
        return Display(f"Results in {self.folder}", facts, table, footer)


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(unknown(kind, name, known))
