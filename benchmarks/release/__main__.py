"""CPU time against an earlier commit, and whether the results are the same.

DATA is a folder with GSE3431_series_matrix.txt.gz, GDS507.soft.gz, GDS2047.soft.gz and GDS2308.soft.gz.
"""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.release.trees import ROOT_OF_SIDE, SIDES, check_out, run_both
from benchmarks.standin import MIN_SAMPLES, write_stand_in
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.data.prepare import prepare
from validation.console import print_header, print_row

SOURCES = ("GSE3431_series_matrix.txt.gz", "GDS2047.soft.gz", "GDS2308.soft.gz")
LARGEST = "stand-in-GDS5010"  # 45,000 rows
DENSE_THRESHOLD = 0.6


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--commit", default="d0cb49d", show_default=True)
@click.option("--only", type=click.Choice(["pieces", "stand-in"]), help="They take about 15 and 70 minutes.")
def main(data: Path, out: Path, commit: str, only: str | None) -> None:
    trees = check_out(commit, out / "code")
    print_header("work", f"CPU s at {commit}", "now", "ratio", "same results")
    if only != "stand-in":
        _compare_pieces(data, trees, out)
    if only != "pieces":
        _compare_stand_in(data, trees, out)


def _print(title: str, earlier: float, now: float, same: str = "") -> None:
    print_row(title, f"{earlier:,.0f}", f"{now:,.1f}", f"{earlier / now:.2f}", same)


def _pieces(data: Path) -> Iterator[tuple[str, str, Floats | Ints]]:
    def matrix(name: str) -> Floats:
        return prepare(data / f"{name}.soft.gz", min_samples=MIN_SAMPLES)[0].matrix

    rng = np.random.default_rng(0)
    kept, redrawn = rng.integers(8000, size=(400_000, 1)), rng.integers(8000, size=(400_000, 10))
    yield "the metric, 400,000 x 10, 8,000 clusters", "metric", np.where(rng.random(redrawn.shape) < 0.3, redrawn, kept)
    yield "the metric, 1,000,000 x 10, 250 clusters", "metric", rng.integers(250, size=(1_000_000, 10))
    yield "CLICK, GDS507", "click", matrix("GDS507")
    yield "CLICK, GDS2308", "click", matrix("GDS2308")
    yield f"paraclique, GDS2047 at {DENSE_THRESHOLD}, three runs", "paraclique", matrix("GDS2047")


def _compare_pieces(data: Path, trees: dict[str, Path], out: Path) -> None:
    script, source = Path(__file__).with_name("piece.py"), out / "input.npz"
    for title, work, matrix in _pieces(data):
        np.savez(source, matrix=matrix, threshold=DENSE_THRESHOLD)
        run_both(trees, out, ["-P", str(script), work, str(source), "piece.npz"])
        earlier, now = (dict(np.load(out / side / "piece.npz")) for side in SIDES)
        same = np.array_equal(earlier["result"], now["result"])
        _print(title, float(earlier["seconds"]), float(now["seconds"]), "yes" if same else "NO")


def _compare_stand_in(data: Path, trees: dict[str, Path], out: Path) -> None:
    sheet, config = out / "stand-in" / "stand-in.tsv", out / "config.json"
    if not sheet.exists():
        write_stand_in([data / name for name in SOURCES], sheet, threads=2)
    config.write_text(json.dumps({"datasets": str(sheet), "results": "results"}))
    options = ["--cores", "1", "--configfile", str(config)]
    run_both(trees, out, ["-m", "snakemake", "--snakefile", f"{ROOT_OF_SIDE}/Snakefile", *options])

    def seconds(side: str) -> pd.Series:
        return pd.read_csv(out / side / "results/logs/jobs.tsv", sep="\t", index_col="job")["cpu_seconds"]

    def sweeps(side: str) -> dict[str, bytes]:
        files = (out / side / "results/memberships").glob("*/*.tsv.gz")
        return {f"{file.parent.name}/{file.name}": gzip.decompress(file.read_bytes()) for file in files}

    jobs, earlier, now = pd.DataFrame({side: seconds(side) for side in SIDES}), *map(sweeps, SIDES)
    same = sum(earlier.get(name) == text for name, text in now.items())
    _print("the stand-in", *jobs.sum(), f"{same} of {len(earlier | now)} sweeps")  # type: ignore[call-arg]
    _print("CLICK, 45,000 rows", *jobs.loc[f"sweep/{LARGEST}/click"])
    _print("the four linkages, 45,000 rows", *jobs.loc[[f"sweep/{LARGEST}/{name}" for name in LINKAGES]].sum())
    steps = [job.split("/")[-1 if job.startswith("sweep/") else 0] for job in jobs.index]
    in_both = jobs.groupby(steps).sum(min_count=1).dropna()
    for step, total in in_both.sort_values("earlier", ascending=False).iterrows():
        _print(f"{step}, in the stand-in", *total)


if __name__ == "__main__":
    main()
