"""Running the packaged workflow behind a progress bar."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import click
import yaml

from clustrobust.errors import ClustrobustError
from clustrobust.folder.layout import Layout
from clustrobust.installation import ROOT


def launch(
    layout: Layout,
    config_file: Path,
    target: str,
    *,
    cores: int,
    retry_failed: bool,
    memory_mb: int | None,
    profile: str | None,
) -> None:
    # With -P, a user's own select.py or random.py is not taken for Python's.
    command = [sys.executable, "-P", "-m", "snakemake", target, "--snakefile", str(ROOT / "Snakefile")]
    command += ["--directory", str(layout.root), "--configfile", str(config_file), "--replace-workflow-config"]
    command += [*_default_flags(), "--cores", str(cores), "--logger", "clustrobust"]
    if retry_failed:
        command += ["--config", "retry_failed=True"]
    if memory_mb:
        command += ["--resources", f"mem_mb={memory_mb}"]
    if profile:
        command += ["--profile", str(ROOT / "profiles" / "slurm") if profile == "slurm" else profile]
    log = layout.root / "logs" / "snakemake.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with log.open("ab") as stream, subprocess.Popen(command, stdout=stream) as workflow:
        try:
            workflow.wait()
        except KeyboardInterrupt:
            workflow.kill()  # its jobs notice, and end without recording anything
            raise ClustrobustError("interrupted. The same command resumes the run.") from None
    if workflow.returncode:
        click.echo(f"The workflow stopped. Its log is {log}.", err=True)
        sys.exit(1)


def _default_flags() -> Iterator[str]:
    """The default profile, spelt out: Snakemake announces a profile on the terminal, before any logger exists."""
    yield from ("--workflow-profile", "none")
    for name, value in yaml.safe_load((ROOT / "profiles" / "default" / "config.yaml").read_bytes()).items():
        yield f"--{name}"
        if value is not True:
            yield from value if isinstance(value, list) else [str(value)]
