"""What a file says of its samples or cells, besides their expression. It has no part in any clustering."""

from dataclasses import dataclass, field
from pathlib import Path

from clustrobust.data.sample_table import Traits
from clustrobust.files import read_json, write_json


@dataclass(frozen=True)
class Known:
    traits: Traits = field(default_factory=dict)
    depths: list[float] | None = None  # each one's total count
    picture_name: str = ""  # of the file's own UMAP or t-SNE
    picture: list[list[float]] | None = None  # each one's place in it

    def save(self, path: Path) -> None:
        write_json(path, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Known":
        return cls(**read_json(path))
