"""Running the packaged workflow behind a progress bar."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import yaml

from clustrobust._utils.machine import usable_cores
from clustrobust._utils.text import as_flag
from clustrobust.cli.request import read_request
from clustrobust.errors import ClustrobustError
from clustrobust.installation import ONE_THREAD, ROOT
from clustrobust.jobs.watchdog import COMMAND, SAFE_PATH
from clustrobust.selection.constraints import refuse_inapplicable
from clustrobust.store.layout import Layout
from clustrobust.store.lock import recorded_write_fault, write_fault
from clustrobust.study.checks import check_files, check_options
from clustrobust.study.config import Study
from clustrobust.study.startup import REFUSED, occupied

# Searching its imports for garbage would take a fifth of the time that Snakemake needs to start.
SNAKEMAKE = "import gc; gc.disable(); from snakemake.cli import main; gc.freeze(); gc.enable(); main()"


@contextmanager
def finished(
    target: str,
    out: Path,
    cores: int | None,
    retry_failed: bool,
    memory_mb: int | None,
    profile: str | None,
    **asked: Any,
) -> Iterator[Study]:
    """Make the target, and keep the results folder locked while the caller reads it."""
    layout = Layout(out.resolve())
    request = read_request(layout, review=target == "review", **asked)
    if target in ("choose", "grade"):
        given = [*asked["choose"], *(name for name in ("threshold", "layer", "embedding") if asked[name] is not None)]
        refuse_inapplicable(request.study.items, given, as_flag)
        check_options(request.study, grading=target == "grade")
        check_files(request.study)
    with occupied(request.study, request.inputs, also=[*request.files, layout.workflow_log]) as lock:
        earlier = request.files.snapshot()
        code = launch(layout, request.save(), target, lock, cores or usable_cores(), retry_failed, memory_mb, profile)
        if code == REFUSED:  # the workflow has said why, and the folder goes on from its earlier request
            request.files.restore(earlier)
        elif code and (fault := recorded_write_fault(layout) or write_fault(layout.folders)):
            raise ClustrobustError(fault)
        elif code:
            click.echo(f"The workflow stopped. Its log is {layout.workflow_log}.", err=True)
        if code:
            sys.exit(1)
        yield request.study


def launch(
    layout: Layout,
    config_file: Path,
    target: str,
    lock: int | None,
    cores: int,
    retry_failed: bool,
    memory_mb: int | None,
    profile: str | None,
) -> int:
    """Returns the exit code."""
    command = [sys.executable, "-c", SNAKEMAKE, target, "--snakefile", str(ROOT / "Snakefile")]
    command += ["--directory", str(layout.root), "--configfile", str(config_file), "--replace-workflow-config"]
    command += [*_default_flags(), "--cores", str(cores), "--logger", "clustrobust"]
    if retry_failed:
        command += ["--config", "retry_failed=True"]
    if memory_mb:
        command += ["--resources", f"mem_mb={memory_mb}"]
    if profile:
        command += ["--profile", str(ROOT / "profiles" / "slurm") if profile == "slurm" else profile]
    log = layout.workflow_log
    log.parent.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    environment = dict([SAFE_PATH]) | os.environ | ONE_THREAD | {COMMAND: str(os.getpid())}
    shared = [] if lock is None else [lock]
    with (
        log.open("ab") as stream,
        # Leaving this block closes the pipe, which ends the workflow. Its jobs notice, and record nothing.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stream, env=environment, pass_fds=shared) as workflow,
    ):
        try:
            workflow.wait()
        except KeyboardInterrupt:
            if not profile:
                workflow.kill()
            raise ClustrobustError("interrupted. The same command resumes the run.") from None
    return workflow.returncode


def _default_flags() -> Iterator[str]:
    """The default profile, spelt out: Snakemake announces a profile on the terminal, before any logger exists."""
    yield from ("--workflow-profile", "none")
    for name, value in yaml.safe_load((ROOT / "profiles" / "default" / "config.yaml").read_bytes()).items():
        yield f"--{name}"
        if value is not True:
            yield from value if isinstance(value, list) else [str(value)]
