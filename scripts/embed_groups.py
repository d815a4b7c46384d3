"""Places a dataset's samples or cells in two dimensions."""

from pathlib import Path

import numpy as np

from clustrobust.io.sample_table import Annotations
from clustrobust.selection.embedding import embedding_output
from clustrobust.selection.points import Points
from clustrobust.study.worker import Metadata, serve


def main(points: Path, levels: Path, annotation_file: Path | None, folder: Path) -> Metadata:
    annotations = Annotations.load(annotation_file) if annotation_file else Annotations()
    return embedding_output(Points.load(points), annotations, np.load(levels)["chosen"]).write("embed_groups", folder)


serve(main)
