"""From command-line arguments to the config and sheet that the workflow reads."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from clustrobust.data.accessions import is_accession
from clustrobust.errors import InputError
from clustrobust.files import atomic, read_json, write_json, write_tsv
from clustrobust.folder.layout import Layout
from clustrobust.study.config import load_study
from clustrobust.study.datasets import GENERATED
from clustrobust.study.names import claim_name


def save_request(
    layout: Layout,
    inputs: Sequence[str],
    config: Path | None,
    algorithms: str | None,
    seed: int | None,
    baseline: bool,
    graph: bool | None,
    **columns: Any,
) -> Path:
    """Check the study that is asked for, and save its config. Nothing is written if the check fails."""
    saved, sheet = layout.work / "request.config.json", layout.work / "request.sheet.tsv"
    content = _read_config(config) if config else {}
    columns = {name: value for name, value in columns.items() if value is not None}
    if not inputs and columns:
        raise InputError(
            f"--{next(iter(columns)).replace('_', '-')} applies to INPUT files. Name them, or use the sheet."
        )
    if not inputs and "datasets" not in content:
        if not saved.exists():
            raise InputError("there is nothing to run. Give an INPUT, or a --config that names a sheet in `datasets`.")
        content = read_json(saved) | content
    content.setdefault("plugin_folder", ".")
    if algorithms is not None:
        content["algorithms"] = [name.strip() for name in algorithms.split(",") if name.strip()]
    content |= ({} if seed is None else {"seed": seed}) | ({"baseline": True} if baseline else {})
    if graph is not None and isinstance(section := content.get("graph", {}), dict):
        content["graph"] = section | {"enabled": graph}
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, sheet.name)
        if inputs:
            write_tsv(draft, ["source", "dataset", *columns], _sheet_rows(inputs, columns), verbatim=True)
        load_study(content | ({"datasets": str(draft)} if inputs else {}), str(config or "options"))
        if inputs:
            content["datasets"] = str(sheet)
            with atomic(sheet) as copy:
                copy.write_bytes(draft.read_bytes())
    write_json(saved, _anchored(content, layout))
    return saved


def _read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            content = yaml.safe_load(stream) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values, such as `seed: 1`. A sheet's path goes in `datasets`.")
    return content


def _sheet_rows(inputs: Sequence[str], columns: Mapping[str, Any]) -> list[list[Any]]:
    rows = []
    taken: dict[str, str] = {}
    for given in inputs:
        path = Path(given)
        if path.is_file():
            name, source = path.name.lstrip(".").partition(".")[0], str(path.absolute())
        elif is_accession(given):
            name = source = given.upper()
        elif given == GENERATED:
            name, source = given.partition(":")[2], given
        else:
            raise InputError(f"{given} is neither a file nor a GEO accession such as GDS2267. Check its spelling.")
        claim_name(name, taken, given)
        rows.append([source, name, *columns.values()])  # a row that began with a name like #1 would be a comment
    return rows


def _anchored(content: dict[str, Any], layout: Layout) -> dict[str, Any]:
    """The workflow runs inside the results folder, so the user's paths become absolute."""
    geo = content.get("geo", {})
    cache = Path(geo.get("cache", layout.root / "geo-cache")).expanduser().absolute()
    paths = {key: str(Path(content[key]).expanduser().absolute()) for key in ("datasets", "plugin_folder")}
    return content | paths | {"results": ".", "geo": geo | {"cache": str(cache)}}
