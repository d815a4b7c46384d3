"""How a job of the workflow runs: its supervisor, its resources and the hash of its code."""
