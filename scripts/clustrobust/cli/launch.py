"""Running the packaged workflow behind a progress bar."""

import re
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from clustrobust.errors import ClustrobustError
from clustrobust.study.bundle import ROOT
from clustrobust.study.layout import Layout

TOTAL = re.compile(r"total\s+(\d+)$")
STEPS_DONE = re.compile(r"(\d+) of (\d+) steps")
LONG_JOB = re.compile(r".*, after [\d.]+ min: ")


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
    command = [sys.executable, "-m", "snakemake", target, "--snakefile", str(ROOT / "Snakefile"), "--nocolor"]
    command += ["--directory", str(layout.root), "--configfile", str(config_file), "--replace-workflow-config"]
    command += ["--workflow-profile", str(ROOT / "profiles" / "default"), "--cores", str(cores)]
    if retry_failed:
        command += ["--config", "retry_failed=True"]
    if memory_mb:
        command += ["--resources", f"mem_mb={memory_mb}"]
    if profile:
        command += ["--profile", str(ROOT / "profiles" / "slurm") if profile == "slurm" else profile]
    log = layout.root / "logs" / "snakemake.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        log.open("a", encoding="utf-8") as stream,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as workflow,
    ):
        assert workflow.stdout is not None
        try:
            error = _follow(workflow.stdout, stream)
        except KeyboardInterrupt:
            workflow.kill()  # its jobs notice, and end without recording anything
            raise ClustrobustError("interrupted. The same command resumes the run.") from None
    if workflow.returncode:
        raise ClustrobustError(f"{error or 'the workflow stopped.'}\nThe log is {log}.")


def _follow(lines: Iterable[str], log: TextIO) -> str:
    """Copy Snakemake's output to the log and show its progress. Returns the workflow's own error message, if any."""
    error: list[str] = []
    with tqdm(unit="job", bar_format="{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} jobs, {elapsed}") as bar:
        for line in lines:
            log.write(line)
            if total := TOTAL.match(line):
                bar.reset(int(total[1]))
            elif done := STEPS_DONE.match(line):
                bar.update(int(done[1]) - bar.n)
            elif LONG_JOB.match(line):
                bar.write(line.rstrip(), file=sys.stderr)
            elif line.startswith("Error: ") or (error and line.startswith("  ")):
                error.append(line.removeprefix("Error: ").rstrip())
        bar.leave = bool(bar.total) and not error
    return "\n".join(error)
