"""Finding gene modules: the consensus of the algorithm and setting that best predict held-out samples.

`steps` puts the parts together, in this order: `adjustment`, `folds`, `candidates`, `verdict`, `levels`, `answer` and
`summary`. `levels` uses `consensus`, `components` and `stability`. `enrichment`, `traits` and `preservation` then test
the modules.
"""
