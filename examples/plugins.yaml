# From the top of a clone: clustrobust run resources/demo/cho.tsv.gz --config examples/plugins.yaml --out results/plugins
algorithms: [ward, ward-on-correlation, hdbscan, pam]
settings:
  ward-on-correlation:
    method: ward
    distance: correlation
  hdbscan:
    estimator: sklearn.cluster.HDBSCAN
    vary: min_cluster_size
    values: [5, 10, 15, 20, 25]
    min_samples: 3
    copy: true
  pam:
    command: Rscript examples/pam.R {input} {output} {value}
    vary: k
    values: [8, 10, 12]
