"""What happens once, before a run's first job."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from clustrobust.data.geo.accessions import unreachable_advice
from clustrobust.data.geo.outages import lasting_fault
from clustrobust.errors import ClustrobustError
from clustrobust.folder.access import locked, recorded_write_fault, write_fault
from clustrobust.folder.layout import Layout
from clustrobust.folder.ownership import owned_paths, owning, refuse_collisions, reserved_paths
from clustrobust.folder.repair import clear_damage
from clustrobust.study.config import Study
from clustrobust.study.datasets import ANNOTATIONS
from clustrobust.study.lifeline import is_started_by_command


@contextmanager
def occupied(study: Study, inputs: Sequence[Path], also: Sequence[Path] = ()) -> Iterator[int | None]:
    """Take the results folder, or refuse with nothing written. `also` are further files that the caller will write."""
    layout = study.layout
    if fault := write_fault(layout.folders):
        raise ClustrobustError(fault)
    reserved = check_folder(study, inputs, also)
    # The command has the lock already, and shares it.
    with nullcontext() if is_started_by_command() else locked(layout) as lock, owning(layout, reserved):
        layout.unwritable_file.unlink(missing_ok=True)
        yield lock


@contextmanager
def running(study: Study, inputs: Sequence[Path]) -> Iterator[None]:
    layout = Layout(study.layout.root.absolute())  # by the end, Snakemake has left its --directory
    with occupied(replace(study, layout=layout), inputs):
        layout.stop_file.unlink(missing_ok=True)
        layout.unreachable_file.unlink(missing_ok=True)
        for message in clear_damage(layout, *_names(study), owned_paths(layout)):
            print(f"Warning: {message}", file=sys.stderr)
        _require_network(study)
        yield
    if not is_started_by_command() and (fault := recorded_write_fault(layout)):
        print(f"Error: {fault}", file=sys.stderr)


def check_folder(study: Study, inputs: Sequence[Path], also: Sequence[Path] = ()) -> list[Path]:
    """The paths that the study may write or delete. It raises if one of them is a user's."""
    reserved = [*reserved_paths(study.layout, *_names(study)), *also]
    sources = [path for dataset in study.datasets.values() for path in (dataset.path, dataset.symbols_path) if path]
    sources += filter(None, (study.annotation(key, kind) for key in study.datasets for kind in ANNOTATIONS))
    sources += (file for key in study.datasets for file in study.label_files(key))
    refuse_collisions(study.layout, reserved, [*inputs, *sources])
    return reserved


def _names(study: Study) -> tuple[list[str], list[str]]:
    listed = [*study.algorithms.values(), *study.readings.values()]
    return [dataset.name for dataset in study.datasets.values()], [algorithm.name for algorithm in listed]


def _require_network(study: Study) -> None:
    """Stop at once, and not after a failed job for each dataset, when waiting for GEO would be in vain."""
    all_are_to_be_fetched = all(
        dataset.accession and not study.source_file(key).exists() and not study.layout.status("download", key).exists()
        for key, dataset in study.datasets.items()
    )
    base_url = study.config["geo"]["base_url"]
    if all_are_to_be_fetched and (fault := lasting_fault(base_url)):
        raise ClustrobustError(unreachable_advice(base_url, study.geo_cache, fault))
