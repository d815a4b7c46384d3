# snakemake --profile profiles/slurm. Every job declares its own threads, mem_mb and runtime.
executor: slurm
jobs: 100
cores: 64 # the most threads that one job may have
local-cores: 2
latency-wait: 60
# A job that the cluster itself loses, to a node failure say, should not stop the others.
keep-going: true
retries: 1
