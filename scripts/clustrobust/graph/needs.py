"""What the graph's steps need, beyond starting Python and holding the matrix.

The Snakefile uses this module, so it imports nothing. `edges` is the count at the lowest threshold that is used.
"""


def graph_memory_mb(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Peak use of `build_graph`; with no edges, of `count_edges`."""
    return (items * (48 * samples + 1300 * threads) + 16 * edges) / 2**20


def scan_memory_mb(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Peak use of `scan`, in which each thread holds a copy of a component."""
    return graph_memory_mb(items, samples, edges, threads) + edges * (1 + 8 * threads) / 2**20


def scan_cpu_seconds(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Rough one-core time to count the edges and scan 16 thresholds; the same whatever `threads` is."""
    correlations = items**2 * (1.5e-9 + 7e-11 * samples)
    return 3 + 2 * correlations + items * (1e-4 + 1.6e-10 * edges)
