# The scorecard authors' study of noise, on generated, well-separated clusters. For the `scorecard` target.
datasets: config/noise.tsv
