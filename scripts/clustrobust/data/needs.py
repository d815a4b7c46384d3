"""What preparing a file needs, judged before it is read. The planner uses it, so it imports no numpy."""


def prepare_memory_mb(file_bytes: int, name: str) -> float:
    """Peak use beyond what it takes to start Python. Each cell is held as a string for a while."""
    per_byte = 50 if name.lower().endswith((".gz", ".xlsx")) else 20
    return per_byte * file_bytes / 2**20
