"""Every job of a study, looked up by step and by the keys of its dataset and algorithm."""

import contextlib
import functools
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from clustrobust.study import algorithm_jobs, dataset_jobs, summary_jobs
from clustrobust.study.bundle import PACKAGE
from clustrobust.study.config import Study
from clustrobust.study.fingerprint import checksum, digest
from clustrobust.study.job import Job
from clustrobust.study.needs import Needs, needs_of
from clustrobust.study.status import Status

CACHE = platformdirs.user_cache_path("clustrobust")
# BLAS results differ in their last bits with its thread count, so jobs parallelise over blocks instead.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        shuffled = [replace(dataset, shuffled=True) for dataset in study.datasets]
        self._datasets = {dataset.key: dataset for dataset in study.datasets + shuffled}
        self._algorithms = {algorithm.key: algorithm for algorithm in study.readings + study.algorithms}
        self.job = functools.cache(self._job)

    def _job(self, step: str, dataset: str | None = None, algorithm: str | None = None) -> Job:
        if dataset is None:
            return getattr(summary_jobs, step)(self.study)
        if algorithm is None:
            return getattr(dataset_jobs, step)(self.study, self._datasets[dataset])
        return getattr(algorithm_jobs, step)(self.study, self._datasets[dataset], self._algorithms[algorithm])

    def needs(self, job: Job) -> Needs:
        return needs_of(job, self.study.config["limits"])

    def must_redo(self, job: Job) -> bool:
        """Whether a job that has a status is out of date in a way that Snakemake cannot see."""
        if not job.status.exists():
            return False
        status = Status.load(job.status)
        if status.fingerprint != job.fingerprint:
            return True  # Snakemake forgets params when .snakemake/ is deleted
        if job.script == "download" and checksum(job.context["file"]) not in (None, status.facts.get("sha256")):
            return True  # the cache was filled, or its file replaced, by hand
        if status.ok:
            return not all(product.exists() for product in job.products)
        stopped_for_lack_of_data = not self.job("check_datasets").status.exists()
        return status.status != "skipped" and (self.study.config["retry_failed"] or stopped_for_lack_of_data)

    def order(self, job: Job, in_conda: bool, threads: int, granted_mb: int) -> str:
        """The supervisor's Order, as JSON, all but its log."""
        needs = self.needs(job)
        environment = job_environment(job.code_hash)
        if in_conda:
            environment["PYTHONPATH"] = str(_library_alone())
        work = {
            "params": job.params,
            "context": job.context,
            "upstream": job.after,
            "threads": needs.threads_within(threads, granted_mb),
        }
        fields: dict[str, Any] = {
            "title": job.title,
            "command": ["python" if in_conda else sys.executable, job.script_path],
            "environment": environment,
            "work": work,
            "status": job.status,
            "products": job.products,
            "fingerprint": job.fingerprint,
            "requires": [job.after[name] for name in job.requires],
            "refusal": needs.refusal(granted_mb),
            "minutes": needs.minutes,
            "memory_mb": granted_mb,
            "stop_file": self.study.layout.stop_file if job.essential else None,
        }
        return json.dumps(fields, default=str)


def job_environment(code_hash: str) -> dict[str, str]:
    # numba's own cache misses an edit to a callee in another file.
    return ONE_THREAD | {"NUMBA_CACHE_DIR": str(CACHE / "numba" / code_hash)}


def _library_alone() -> Path:
    """A folder from which another Python can import this library, and none of the packages installed beside it."""
    link = CACHE / "library" / digest(PACKAGE) / PACKAGE.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(PACKAGE)
    return link.parent
