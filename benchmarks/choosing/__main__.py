"""Judge `choose` on data with a known answer, and time it.

docs/methods/choose-genes.md lists the files that FOLDER holds.
"""

from pathlib import Path

import click

from benchmarks.choosing import comeback, quality, speed
from benchmarks.choosing.datasets import FILES
from validation.console import only_option, require_r, short_errors

PARTS = {
    "real": comeback.real_data,
    "histones": quality.histones,
    "planted": quality.planted_modules,
    "shuffled": quality.shuffled_rows,
    "effects": quality.technical_effects,
    "small": speed.small,
    "large": speed.large,
}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@only_option(list(PARTS))
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@short_errors()
def main(folder: Path, only: list[str], seed: int) -> None:
    if absent := [file for file in FILES if not (folder / file).is_file()]:
        raise click.ClickException(f"{folder} lacks {', '.join(absent)}.")
    require_r({part: ["WGCNA"] for part in only if part in ("real", "shuffled", "effects")})
    for part in only:
        click.echo(f"\n{part}\n")
        PARTS[part](folder, seed)


if __name__ == "__main__":
    main()
