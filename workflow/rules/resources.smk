# The threads, memory and time that a job asks for. A `demand` is a function from clustrobust/study/demands.py.

from clustrobust.study import cluster
from clustrobust.study.needs import TYPICAL_SHAPE, needs_of


def needs(demand, wildcards, input):
    """They follow from what earlier jobs found, which is in the statuses among the inputs."""
    found = ("prepared", "counted", "scanned", "built", "swept", "assessed")
    earlier = {name: Status.find(input[name]) for name in found if input.get(name)}
    return needs_of(demand(STUDY, **wildcards), earlier, STUDY.config["limits"])


def threads_for(demand):
    return lambda wildcards, input: needs(demand, wildcards, input).threads


def memory_for(demand):
    def memory_mb(wildcards, input, threads, attempt, rulename):
        return request(demand, wildcards, input=input, threads=threads, attempt=attempt, rulename=rulename).memory_mb

    return memory_mb


def runtime_for(demand):
    def minutes(wildcards, input, threads, attempt, rulename):
        return request(demand, wildcards, input=input, threads=threads, attempt=attempt, rulename=rulename).minutes

    return minutes


def request(demand, wildcards, **job):
    needed = needs(demand, wildcards, job["input"])
    least = (needed.memory_mb(job["threads"]), needed.expected_runtime)
    if workflow.is_local(workflow.get_rule(job["rulename"])) and not workflow.remote_exec:
        return cluster.Request(*least)
    return cluster.request(job["attempt"], *least, needed.most_runtime, largest_job(wildcards, job))


def largest_job(wildcards, job):
    if workflow.executor_plugin.name != "slurm":
        return cluster.NO_LIMIT
    partition = workflow.get_rule(job["rulename"]).resources.get("slurm_partition")
    named = partition and partition.evaluate(wildcards, **job, async_run=workflow.async_run).value
    return cluster.largest_slurm_job(named and str(named))


def threads_within_memory(demand):
    """Each thread needs memory of its own, and Snakemake may grant less than was asked for."""
    return lambda wildcards, input, threads, resources: needs(demand, wildcards, input).threads_within(
        threads, resources.mem_mb
    )


def slowest_first(wildcards):
    return priority_of(demands.sweep(STUDY, **wildcards))


def priority_of(demand):
    """So that no long job is left running alone at the end."""
    return 1 + min(800, round(demand.cpu_seconds(TYPICAL_SHAPE)))
