# snakemake --profile profiles/slurm. Every job declares its own threads, mem_mb and runtime.
executor: slurm
jobs: 100
cores: 64 # the most threads that one job may have
local-cores: 2
latency-wait: 60
keep-going: true
