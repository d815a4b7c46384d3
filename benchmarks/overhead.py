"""CPU time of `clustrobust choose` on 1,200 genes, over that of `clustrobust.choose` in a new Python, in turns."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import clustrobust
from benchmarks.command import COMMAND, CORES
from clustrobust.installation import ONE_THREAD
from validation.console import print_header, print_row
from validation.sweeps import DEMO


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "data.tsv")
        clustrobust.read(DEMO / "spellman.tsv.gz", transform="none", top=1200).to_csv(table, sep="\t")
        library = f"import clustrobust; clustrobust.choose(clustrobust.read({str(table)!r}))"
        command: list[str | Path] = [COMMAND, "choose", table, f"--cores={CORES}", "--out"]
        _cpu_seconds([*command, Path(scratch, "compiling")])
        print_header("round", "library, CPU s", "command, CPU s", "ratio")
        for number in "123":
            alone, whole = (
                _cpu_seconds([sys.executable, "-c", library]),
                _cpu_seconds([*command, Path(scratch, number)]),
            )
            print_row(number, f"{alone:.1f}", f"{whole:.1f}", f"{whole / alone:.2f}")


def _cpu_seconds(words: Sequence[str | Path]) -> float:
    """Of the process and all that it started."""
    before = os.times()
    subprocess.run(words, check=True, capture_output=True, env=os.environ | ONE_THREAD)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    main()
