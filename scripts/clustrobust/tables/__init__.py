"""The tables of a whole study, and its comparison with the paper."""
