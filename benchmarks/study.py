"""Wall time of a whole study, from its sheet to the report, and of running it again; and what each step cost."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import click

from clustrobust.installation import ROOT
from clustrobust.store.status import Status

SMALL_MB = 600  # below this, a job's figure is mostly the allowance for a process that compiles


@click.command(help=__doc__)
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option("--cores", default=2, show_default=True)
def main(sheet: Path, out: Path, cores: int) -> None:
    time_study(sheet, out, cores)


def time_study(sheet: Path, out: Path, cores: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    config = out.absolute() / "config.json"
    config.write_text(json.dumps({"datasets": str(sheet.absolute()), "results": "results"}))
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), "--configfile", str(config)]
    for label in ("whole study", "no-op re-run"):
        start = time.perf_counter()
        with (out / "snakemake.log").open("a") as log:
            subprocess.run([*command, "--cores", str(cores)], cwd=out, stdout=log, stderr=log, check=True)
        click.echo(f"{sheet.stem}, {label}: {time.perf_counter() - start:,.1f} s on {cores} cores")
    _print_steps(out / "results" / "work")


def _print_steps(work: Path) -> None:
    by_step = defaultdict(list)
    for file in sorted(work.rglob("*.json")):
        step = file.parent.name if file.parent.name == "assess" else file.name.partition(".")[0]
        by_step[step].append(Status.load(file))
    click.echo("| step | ok | CPU s, all | wall s, longest | peak MB | declared / peak, all | large jobs |")
    click.echo("|---" * 7 + "|")
    for step, statuses in by_step.items():
        usages = [status.usage for status in statuses if status.usage]
        ratios = [(usage["declared_mb"] / usage["peak_mb"], usage["declared_mb"]) for usage in usages]
        cells = [
            step,
            f"{sum(status.ok for status in statuses)} of {len(statuses)}",
            f"{sum(usage['cpu_seconds'] for usage in usages):,.0f}",
            f"{max((usage['seconds'] for usage in usages), default=0):,.0f}",
            f"{max((usage['peak_mb'] for usage in usages), default=0):,}",
            _span([ratio for ratio, _ in ratios]),
            _span([ratio for ratio, declared in ratios if declared > SMALL_MB]),
        ]
        click.echo(f"| {' | '.join(cells)} |")


def _span(ratios: list[float]) -> str:
    return f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else ""


if __name__ == "__main__":
    main()
