"""Judge `choose` for samples and cells on data with a known answer, and time it against its peers.

docs/methods/choose-samples-cells.md lists the files that FOLDER holds. The parts `known-cells` and `batches` need
scanpy, and `clustassess` needs clustassesspy.
"""

import os

from clustrobust.installation import ONE_THREAD

os.environ.update(ONE_THREAD)  # before numpy loads, and inherited by R

from pathlib import Path

import click

from benchmarks.grouping import cells, peers, samples, scale
from validation.console import only_option, require_r, short_errors

PARTS = {
    "known-samples": samples.known_classes,
    "planted-samples": samples.planted_classes,
    "gaussian-samples": samples.gaussian,
    "known-cells": cells.known_types,
    "batches": cells.known_batches,
    "gaussian-cells": cells.gaussian,
    "consensus": peers.consensus_cluster_plus,
    "igraph": peers.igraph_modularity,
    "clustassess": peers.clustassess,
    "many-samples": scale.many_samples,
    "many-cells": scale.many_cells,
}
R_PACKAGES = {
    "known-samples": ["ConsensusClusterPlus"],
    "gaussian-samples": ["ConsensusClusterPlus"],
    "consensus": ["ConsensusClusterPlus"],
}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@only_option(list(PARTS))
@short_errors()
def main(folder: Path, only: list[str]) -> None:
    require_r({part: R_PACKAGES.get(part, []) for part in only})
    for part in only:
        click.echo(f"\n{part}\n")
        PARTS[part](folder)


if __name__ == "__main__":
    main()
