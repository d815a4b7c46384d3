"""`clustrobust.load`: opening a results folder in Python."""

import os
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from clustrobust._utils.schema import unknown
from clustrobust.api._display import Display, label_frame, membership_frame, settings_frame
from clustrobust.errors import InputError
from clustrobust.files import read_json
from clustrobust.io.labels.values import parse_run
from clustrobust.io.memberships import load_runs
from clustrobust.io.notes import listing
from clustrobust.runs import Run
from clustrobust.selection.verdicts import cluster_noun
from clustrobust.store.columns import COLUMNS
from clustrobust.store.dataframes import read_frame
from clustrobust.store.freshness import changed_sources
from clustrobust.store.layout import GENE_LEVELS, LEVELS, STEPS, Layout, key, steps_for
from clustrobust.store.publish import why_copy_is_stale, why_stale, writers
from clustrobust.store.status import Status, located

RUN_AGAIN = "Run the study again. Only the steps that need it will be repeated."


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open a results folder.

    Parameters
    ----------
    folder : str or path
        The `--out` of `clustrobust run`, `choose` or `grade`, or the folder that a result was saved to.

    Returns
    -------
    Results

    Warns
    -----
    UserWarning
        If a table is left out as damaged or outdated, or if one of a dataset's files has changed since it was read.

    Notes
    -----
    The tables are read at once, and memberships when they are asked for. Nothing is written or clustered.
    docs/reference/outputs.md describes the folder.
    """
    results = open_results(Path(folder).expanduser())
    if results.tables.flaws:
        left_out = ", ".join(results.tables.flaws)
        warnings.warn(f"These tables are damaged or outdated, and were left out: {left_out}. {RUN_AGAIN}", stacklevel=2)
    for message in results.changed.values():
        warnings.warn(message, stacklevel=2)
    return results


def open_results(root: Path) -> "Results":
    """As `load`, but with no warnings."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the results folder of a study.")
    results, layout = Results(root), Layout(root)
    if not layout.published_sweeps() and not any(map(Path.exists, layout.tables(["robustness", "choice"]))):
        if layout.outdated.exists():
            raise InputError(
                f"{root} has no current results, as its last run did not finish. {RUN_AGAIN} The earlier "
                f"results are in {layout.outdated}."
            )
        nearby = [table.parents[1] for top in (root, root.parent) for table in top.glob("tables/robustness.tsv")]
        nearby += sorted(table.parents[1] for table in root.glob("*/tables/robustness.tsv"))
        remedy = f"Did you mean {nearby[0]}?" if nearby else "Give the results folder of a finished study."
        raise InputError(f"{root} holds no tables or memberships. {remedy}")
    return results


def open_choice(results: "Results", dataset: str | None, level: str) -> Any:
    """The `Contents` behind `results.choice`."""
    return results._contents_of(dataset, level)


class Tables(dict[str, pd.DataFrame]):
    """The tables that are intact and up to date. `flaws` says what is wrong with each of the others."""

    def __init__(self, layout: Layout) -> None:
        self.flaws: dict[str, str] = {}
        jobs = writers(layout)
        for name in sorted(name for name in COLUMNS if layout.table(name).exists()):
            path = layout.table(name)
            try:
                if path in jobs and (flaw := why_stale(jobs[path], path)):
                    self.flaws[name] = f"{path} {flaw}. {RUN_AGAIN}"
                else:
                    self[name] = read_frame(path)
            except (OSError, ValueError) as error:
                self.flaws[name] = f"{path} cannot be read ({error}). {RUN_AGAIN}"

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
        A warning for each dataset whose data, gene sets, sample table or labels have changed since they were read.
    """

    def __init__(self, folder: Path) -> None:
        layout = self._layout = Layout(folder).absolute()
        self.folder = layout.root
        self.tables = Tables(layout)
        stored = layout.published_sweeps()
        recorded = [names for names in stored if self._has_records(*names)]
        self._flaws = {
            names: flaw for names in recorded if (flaw := why_copy_is_stale(layout, layout.memberships(*names)))
        }
        # Without records, only the tables can tell what belongs to the study.
        self.unlisted = set(stored) - set(recorded) - self._listed() if "robustness" in self.tables else set()
        self.sweeps = [names for names in stored if names not in self._flaws and names not in self.unlisted]
        self.changed = self._changed([dataset for dataset, _ in stored])

    def _has_records(self, dataset: str, algorithm: str | None = None) -> bool:
        """Whether the jobs recorded what they wrote. They did not in a folder of format 1, or one without its work/."""
        jobs = [self._layout.status("prepare", key(dataset))]
        if algorithm:
            jobs.append(self._layout.status("sweep", key(dataset), key(algorithm)))
        return any(status.wrote for status in map(Status.find, jobs) if status)

    def _changed(self, swept: list[str]) -> dict[str, str]:
        """A warning for each dataset whose input files have changed."""
        steps = {dataset: ["prepare"] for dataset in swept}
        if "choice" in self.tables:
            status = Status.find(self._layout.study_status("write_choice"))
            if status:
                steps |= status.metadata["steps"]
        messages = {}
        for dataset, step_names in steps.items():
            statuses = (self._layout.status(step, key(dataset)) for step in step_names)
            files = (file for status in statuses for file in changed_sources(status))
            if names := " and ".join(map(str, dict.fromkeys(files))):
                messages[dataset] = (
                    f"{names} has changed since it was clustered. The results describe its earlier content."
                )
        return messages

    def _listed(self) -> set[tuple[str, str]]:
        """Each dataset and algorithm that the tables mention."""
        columns = {"robustness": "algorithm", "sensitivity": "reading"}
        frames = [self.tables[name][["dataset", column]] for name, column in columns.items() if name in self.tables]
        return {names for frame in frames for names in frame.itertuples(index=False, name=None)}

    def memberships(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """A row for each input gene and a column for each run, as in `SweepResult.memberships`.

        Clusters are numbered from 0, which is one less than in the file. -1 means unclustered or filtered out, and a
        gene in two clusters has both, as "3|7".
        """
        return membership_frame(*self.runs(dataset, algorithm))

    def labels(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """The memberships as integers, as in `SweepResult.labels`: a gene in two clusters has the first."""
        return label_frame(*self.runs(dataset, algorithm))

    def choice(self, dataset: str | None = None, level: str = "chosen") -> Any:
        """A dataset's result from `choose`, `grade` or `save`, as `clustrobust.choose` returns it.

        `dataset` may be left out if there is only one. `level` may be "coarser" or "finer", and for genes "components".
        As a mapping, the result has the tables of its files, such as "members". A level that is absent has none.
        Methods that compute something, such as `predict`, need the folder's `work/`.
        """
        from clustrobust.api.stored_choice import as_result  # slow to import

        return as_result(self._contents_of(dataset, level), level)

    def _contents_of(self, dataset: str | None, level: str) -> Any:
        """All levels of the result, once the names and the files have been checked."""
        from clustrobust.api.stored_choice import load_contents

        if not self._layout.table("choice").exists():
            raise InputError(f"{self.folder} has no results of choose. Run `clustrobust choose --out {self.folder}`.")
        rows = self.tables["choice"].set_index("dataset")
        if dataset is None and len(rows) > 1:
            raise InputError(f"{self.folder} has several datasets. Name one of {listing(rows.index.tolist(), 20)}.")
        dataset = str(rows.index[0]) if dataset is None else dataset
        _check_known("dataset", dataset, rows.index.tolist())
        items = rows.get("clustered", {}).get(dataset, "genes")
        _check_known("level", level, GENE_LEVELS if items == "genes" else LEVELS)
        status = rows["status"][dataset]
        if status != "ok":
            raise InputError(f"{dataset} has no {cluster_noun(items)}s ({status}): {rows['reason'][dataset]}")
        folder = self._layout.choices / dataset
        files = [file for step in steps_for(items) for file in STEPS[step].files(folder)]
        tables = [file for file in files if file.suffix == ".tsv"]
        status_path = self._layout.study_status("write_choice")
        if job := Status.find(status_path):
            # Where this answer has no such table, a file of that name may be the user's.
            recorded = located(job.read | job.wrote, status_path) | writers(self._layout)
            tables = [file for file in tables if file in recorded]
            if self._has_records(dataset):
                for file in tables:
                    if flaw := why_copy_is_stale(self._layout, file, items):
                        raise InputError(f"{file} {flaw}. {RUN_AGAIN}")
        row = {"clustered": items, **rows.loc[dataset].dropna().to_dict()}
        return load_contents(self._layout, dataset, row, [file for file in tables if file.exists()])

    def settings(self, dataset: str, algorithm: str) -> pd.DataFrame:
        """A row for each run: its main setting, all that was varied, and its seed. It needs the study's `work/`."""
        self._check(dataset, algorithm)
        stored = self._layout.status("sweep", key(dataset), key(algorithm)).with_suffix(".npz")
        if not stored.exists() or why_stale(stored.with_suffix(".json"), stored):
            raise InputError(
                f"{stored} is missing or damaged. Run the study again, or read the settings from the runs' names."
            )
        return settings_frame([run if run.settings else self._with_settings(run, stored) for run in load_runs(stored)])

    def _with_settings(self, run: Run, stored: Path) -> Run:
        """An older folder has the values in the sweep's status, where paraclique's may be under the wrong names."""
        setting, _, text = run.name.partition("=")
        values = {str(value): value for value in read_json(stored.with_suffix(".json"))["facts"]["values"].values()}
        provenance = self._layout.provenance
        seed = read_json(provenance)["seed"] if provenance.exists() else None
        return replace(run, settings={setting: values[text] if text in values else int(text)}, seed=seed)

    def runs(self, dataset: str, algorithm: str) -> tuple[list[Run], pd.Index]:
        """The memberships as the library's `Run` objects, and the genes' ids."""
        self._check(dataset, algorithm)
        path = self._layout.memberships(dataset, algorithm)
        try:
            cells = pd.read_csv(path, sep="\t", header=None, dtype=str, na_filter=False)
        except (OSError, EOFError, ValueError) as error:
            raise InputError(f"{path} cannot be read ({error}). {RUN_AGAIN}") from None
        (_, *items), *columns = cells.T.to_numpy().tolist()
        return [parse_run(name, labels) for name, *labels in columns], pd.Index(items, name="item")

    def _check(self, dataset: str, algorithm: str) -> None:
        """Raise, saying why, if the sweep has no usable result."""
        rows = self.tables["robustness"].itertuples() if "robustness" in self.tables else ()
        failed = {(row.dataset, row.algorithm): row for row in rows if row.status != "ok"}
        if row := failed.get((dataset, algorithm)):
            raise InputError(f"{algorithm} has no result on {dataset} ({row.status}): {row.reason}")
        if flaw := self._flaws.get((dataset, algorithm)):
            raise InputError(f"{self._layout.memberships(dataset, algorithm)} {flaw}. {RUN_AGAIN}")
        if (dataset, algorithm) in self.unlisted:
            warnings.warn(
                f"{algorithm} on {dataset} is not in the study's tables, and may come from other data.", stacklevel=4
            )
            return
        was_swept = self._layout.status("sweep", key(dataset), key(algorithm)).exists()
        if was_swept and (dataset, algorithm) not in self.sweeps:
            raise InputError(
                f"{algorithm} on {dataset} is no longer part of the study, or has not finished. {RUN_AGAIN}"
            )
        sweeps = sorted({*self.sweeps, *failed})
        _check_known("dataset", dataset, dict.fromkeys(name for name, _ in sweeps))
        _check_known("algorithm", algorithm, [name for swept, name in sweeps if swept == dataset])

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        lines = [("Tables", ", ".join(self.tables) or "none yet")]
        if "robustness" in self.tables:
            scores = self.tables["robustness"]
            counts = scores["status"].value_counts()
            lines.insert(0, ("Sweeps", ", ".join(f"{count} {status}" for status, count in counts.items())))
            score_or_status = scores["robustness"].astype(object).where(scores["status"] == "ok", scores["status"])
            table = scores.assign(cell=score_or_status).pivot(index="dataset", columns="algorithm", values="cell")
            table = table.loc[scores["dataset"].unique(), scores["algorithm"].unique()].rename_axis(columns=None)
            table = table.reset_index(names="robustness (R) on")
        elif "choice" in self.tables:
            table = self.tables["choice"][["dataset", "verdict", "algorithm", "run", "clusters"]]
        else:
            table = pd.DataFrame(self.sweeps, columns=["dataset", "algorithm"])
        footer = "See .tables[name], .choice(dataset), and .memberships, .labels and .settings(dataset, algorithm)."
        return Display(f"Results in {self.folder}", lines, table, footer)


def _check_known(kind: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise InputError(unknown(kind, name, choices))
