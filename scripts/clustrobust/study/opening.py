"""What is checked once, before a run's first job."""

import fcntl
import os
import sys

import requests
from urllib3.exceptions import MaxRetryError

from clustrobust.data.accessions import unreachable_advice
from clustrobust.folder.layout import Layout
from clustrobust.study.config import Study

PROBE_SECONDS = (15, 2)  # to connect, and to answer; only the first matters


def begin(study: Study) -> None:
    _claim(study.layout)
    study.layout.stop_file.unlink(missing_ok=True)
    study.layout.unreachable_file.unlink(missing_ok=True)
    if all(
        dataset.accession and not study.source_file(key).exists() and not study.layout.status("download", key).exists()
        for key, dataset in study.datasets.items()
    ):
        _require_geo(study)


def _claim(layout: Layout) -> None:
    """Unlike Snakemake's lock, this one ends with the process, however that ends."""
    layout.work.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(layout.work / "run.lock.txt", os.O_CREAT | os.O_RDWR, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Error: another run is writing to {layout.root.absolute()}. Wait for it, or choose another folder.")


def _require_geo(study: Study) -> None:
    """Stop at once, and not after a failed job for each dataset, when no connection can be made."""
    base_url = study.config["geo"]["base_url"]
    try:
        requests.head(base_url, timeout=PROBE_SECONDS)
    except requests.RequestException as error:
        if error.args and isinstance(error.args[0], MaxRetryError):  # any other trouble is the downloads' to retry
            sys.exit(f"Error: {unreachable_advice(base_url, study.geo_cache)}")
