"""Users' own algorithms, given in the config."""
