"""From command-line arguments to the config and sheet that the workflow reads."""

import csv
import io
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from clustrobust._utils.text import as_flag
from clustrobust.errors import InputError
from clustrobust.files import atomic, checksum, read_json, write_json, write_tsv
from clustrobust.io.geo.accessions import is_accession, is_platform
from clustrobust.io.patterns import to_cell
from clustrobust.io.sample_table import label_file
from clustrobust.io.single_cell.files import files_behind, locate, matrices_in
from clustrobust.selection.constraints import CONSTRAINTS
from clustrobust.store.freshness import is_current
from clustrobust.store.layout import Layout, claim_name, name_of
from clustrobust.store.status import Status, checksums
from clustrobust.study.config import PAPER_SHEET, Study, load_study, results_folder
from clustrobust.study.datasets import ANNOTATIONS, GENERATED

ALL = "all"
UNDOING = (("take", "best"), ("within", ALL))  # each undoes an earlier use of its flag
LABELS = ("labels", "batch")


class Files(NamedTuple):
    """Where a results folder keeps its latest request."""

    config: Path
    sheet: Path
    record: Path  # their checksums, since a sheet that was cut off would still read

    @classmethod
    def of(cls, layout: Layout) -> "Files":
        return cls(*(layout.work / f"request.{name}" for name in ("config.json", "sheet.tsv", "checksums.json")))

    def snapshot(self) -> dict[Path, tuple[bytes, float]]:
        return {file: (file.read_bytes(), file.stat().st_mtime) for file in self if file.exists()}

    def restore(self, snapshot: Mapping[Path, tuple[bytes, float]]) -> None:
        """With their dates, which tell whether Snakemake has run a config of its own since."""
        for file in self:
            file.unlink(missing_ok=True)
        for file, (content, date) in snapshot.items():
            file.write_bytes(content)
            os.utime(file, (date, date))


@dataclass(frozen=True)
class Request:
    study: Study
    files: Files
    config: dict[str, Any]
    sheet: bytes | None  # made from the inputs, unless the user has a sheet
    inputs: list[Path]  # the user's own config and sheet

    def save(self) -> Path:
        self.files.record.unlink(missing_ok=True)
        if self.sheet is not None:
            with atomic(self.files.sheet) as scratch:
                scratch.write_bytes(self.sheet)
        write_json(self.files.config, self.config)
        wrote = checksums([self.files.config, self.files.sheet], self.files.record)
        Status("ok", metadata={"root": str(self.study.layout.root)}, wrote=wrote).save(self.files.record)
        return self.files.config


def read_request(
    layout: Layout,
    inputs: Sequence[str],
    config: Path | None,
    algorithms: str | None,
    seed: int | None = None,
    replicates: int | None = None,
    baseline: bool = False,
    graph: bool | None = None,
    choose: Mapping[str, Any] | None = None,
    review: bool = False,
    **columns: Any,
) -> Request:
    """Check the study that is asked for. Nothing is written."""
    files = Files.of(layout)
    content = _read_config(config) if config else {}
    columns = {name: _cell(name, value) for name, value in columns.items() if value not in (None, ())}
    if not inputs and columns:
        raise InputError(f"{as_flag(next(iter(columns)))} applies to INPUT files. Name them, or use the sheet.")
    rows = [["source", "dataset", *columns], *_sheet_rows(inputs, columns)] if inputs else []
    if not inputs and "datasets" not in content:
        earlier, rows = _earlier_request(layout, files)
        content = earlier | content
    content.setdefault("plugin_folder", ".")
    if algorithms is not None:
        content["algorithms"] = [name.strip() for name in algorithms.split(",") if name.strip()]
    flags = {"seed": seed, "replicates": replicates, "baseline": baseline or None, "review": review or None}
    content |= {name: value for name, value in flags.items() if value is not None}
    if graph is not None and isinstance(section := content.get("graph", {}), dict):
        content["graph"] = section | {"enabled": graph}
    if choose is not None and isinstance(section := content.get("choose", {}), dict):
        content["choose"] = _with_flags(section, choose)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, files.sheet.name)
        if rows:
            write_tsv(draft, rows[0], rows[1:], verbatim=True)
        study = load_study(content | ({"datasets": str(draft)} if rows else {}), str(config or "options"))
        sheet = draft.read_bytes() if rows else None
    if rows:
        content["datasets"] = str(files.sheet)
    given = [path for path in (config, Path(content["datasets"]).expanduser()) if path]
    users = [path for path in given if path.resolve() not in map(Path.resolve, files)]
    return Request(replace(study, layout=layout), files, _anchored(content, layout, Path.cwd()), sheet, users)


def _with_flags(section: dict[str, Any], flags: Mapping[str, Any]) -> dict[str, Any]:
    """The config's `choose`, which the folder may have remembered, with the flags of `choose` or of `grade`.

    Constraints always apply to the answer that is shown. So --within takes along those that picked the clustering which
    its cluster is from, and `--within all` gives them back.
    """
    if "clusters" in flags:
        return {key: value for key, value in section.items() if key not in (*CONSTRAINTS, "within")} | dict(flags)
    if "clusters" in section and flags.get("within", ALL) != ALL:
        raise InputError("--within divides a cluster from choose, but this folder is from grade. Run choose first.")
    section = {key: value for key, value in section.items() if key != "clusters"}
    if "within" in flags and (earlier := section.pop("within", None)):
        section = {key: value for key, value in section.items() if key not in CONSTRAINTS}
        section |= (
            {key: value for key, value in earlier.items() if key != "cluster"} if isinstance(earlier, dict) else {}
        )
    section = {key: value for key, value in {**section, **flags}.items() if (key, value) not in UNDOING}
    if "within" in flags and "within" in section:
        picking = {key: section.pop(key) for key in ("take", "min_modules", "max_modules") if key in section}
        section["within"] = {"cluster": section["within"], **picking}
    return section


def _earlier_request(layout: Layout, files: Files) -> tuple[dict[str, Any], list[list[Any]]]:
    """The folder's latest config, and the rows of the sheet if the command made that.

    The folder may since have been copied or moved, so each path is taken from where the folder now is.
    """
    config, old_root = _snakemakes_config(layout, files) or _saved_config(layout, files)
    went_along = []

    def moved(path: str) -> str:
        if not Path(path).is_absolute():  # an accession, or a column
            return path
        place = _relocated(Path(path), old_root, layout.root)
        went_along.append(place != Path(path) and not place.is_relative_to(layout.root))
        return str(place)

    choose, rows = config.get("choose", {}), []
    choose |= {key: moved(choose[key]) for key in (*ANNOTATIONS, "clusters") if key in choose}
    choose |= {key: list(map(moved, choose[key])) for key in LABELS if key in choose}
    config["datasets"], config["geo"]["cache"] = moved(config["datasets"]), moved(config["geo"]["cache"])
    if Path(config["datasets"]) == files.sheet:
        if not files.sheet.exists():
            raise InputError(f"{layout.work} no longer has the last request. Give the inputs and options again.")
        header, *body = csv.reader(io.StringIO(files.sheet.read_text(encoding="utf-8")), delimiter="\t")
        paths = [at for at, column in enumerate(header) if column in ("source", "symbols")]
        rows = [header, *([moved(cell) if at in paths else cell for at, cell in enumerate(row)] for row in body)]
    # A folder has no content to be known by, so the plug-ins are taken to have gone wherever the inputs did.
    beside = _beside(Path(config["plugin_folder"]), old_root, layout.root)
    config["plugin_folder"] = str(beside) if any(went_along) and beside.is_dir() else moved(config["plugin_folder"])
    return config, rows


def _beside(path: Path, old_root: Path, root: Path) -> Path:
    return path if root == old_root else Path(os.path.normpath(root / os.path.relpath(path, old_root)))


def _relocated(path: Path, old_root: Path, root: Path) -> Path:
    """What lay inside the results folder went with it. What lay beside it may have gone too, or stayed."""
    beside = _beside(path, old_root, root)
    if Path(os.path.normpath(path)).is_relative_to(old_root) or (beside.exists() and not path.exists()):
        return beside
    here, there = ([checksum(file) for file in files_behind(place)] for place in (beside, path))
    if None in here:
        return path
    if here != there:
        raise InputError(f"{root} was made from {path}, but now lies beside {beside}, which differs. Name the inputs.")
    return beside


def _snakemakes_config(layout: Layout, files: Files) -> tuple[dict[str, Any], Path] | None:
    """With the folder's place at the time, if its last run was started with `snakemake` or work/ has been deleted."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        records = filter(Path.exists, (files.config, layout.provenance, layout.choice_provenance))
        provenance = read_json(max(records, key=os.path.getmtime))
        config, directory = {"datasets": str(PAPER_SHEET)} | provenance["config"], Path(provenance["directory"])
        if config.get("results") != "." or not files.config.exists():
            old = Layout(directory / results_folder(config)).absolute()
            return _anchored(config, old, directory), old.root
    return None


def _saved_config(layout: Layout, files: Files) -> tuple[dict[str, Any], Path]:
    if not files.config.exists():
        raise InputError("there is nothing to run. Give an INPUT, or a --config that names a sheet in `datasets`.")
    record = Status.find(files.record)
    with suppress(ValueError):
        if record is None or is_current(files.record):
            config = read_json(files.config)
            sheet = Path(config["datasets"])  # formats 1 and 2 show the folder's place only in this path
            root = sheet.parents[1] if sheet.name == files.sheet.name else layout.root
            return config, Path(record.metadata.get("root", root) if record else root)
    raise InputError(
        f"the request saved in {files.config.parent} is damaged. Give the inputs and options again; "
        "what has finished is kept."
    )


def _read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            content = yaml.safe_load(stream) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values, such as `seed: 1`. A sheet's path goes in `datasets`.")
    return content


def _cell(column: str, value: Any) -> Any:
    if column == "symbols" and Path(value).is_file():
        return Path(value).absolute()
    if column == "symbols" and not is_platform(value):
        raise InputError(f"--symbols {value} is neither a file nor a GEO platform such as GPL90. Check its spelling.")
    return to_cell(value) if isinstance(value, tuple) else value


def _sheet_rows(inputs: Sequence[str], columns: Mapping[str, Any]) -> list[list[Any]]:
    rows = []
    taken: dict[str, str] = {}
    for given in inputs:
        path = Path(given)
        if path.is_file():
            name, source = name_of(path), str(path.absolute())
        elif path.is_dir() and (matrices_in(path) or not is_accession(given)):
            locate(path)
            name, source = name_of(path), str(path.absolute())
        elif is_accession(given):
            name = source = given.upper()
        elif given == GENERATED:
            name, source = given.partition(":")[2], given
        else:
            raise InputError(f"{given} is neither a file nor a GEO accession such as GDS2267. Check its spelling.")
        claim_name(name, taken, given)
        rows.append([source, name, *columns.values()])  # a row that began with a name like #1 would be a comment
    return rows


def _anchored(content: dict[str, Any], layout: Layout, directory: Path) -> dict[str, Any]:
    """The workflow runs inside the results folder, so the user's paths from `directory` become absolute."""

    def absolute(section: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
        return section | {key: str(directory / Path(section[key]).expanduser()) for key in keys if key in section}

    def file_or_column(name: str) -> str:
        return str(label_file(str(directory / os.path.expanduser(name))) or name)  # noqa: PTH111

    geo = absolute({"cache": layout.root / "geo-cache"} | content.get("geo", {}), ["cache"])
    choose = absolute(content.get("choose", {}), ANNOTATIONS)
    for key in choose.keys() & LABELS:
        choose[key] = list(map(file_or_column, [choose[key]] if isinstance(choose[key], str) else choose[key]))
    if "clusters" in choose:
        choose["clusters"] = file_or_column(choose["clusters"])
    return absolute(content, ("datasets", "plugin_folder")) | {"results": ".", "geo": geo, "choose": choose}
