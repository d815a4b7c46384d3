"""What preparing a file needs, judged before it is read. The Snakefile uses it, so it imports no numpy."""


def prepare_memory_mb(file_bytes: int, name: str) -> float:
    """Peak use beyond what it takes to start Python.

    Each cell is held as a string for a while, so the factors are those of the shortest cells: RNA-seq counts.
    """
    per_byte = 80 if name.lower().endswith(".gz") else 30
    return per_byte * file_bytes / 2**20
