rule sweep:
    """Run one algorithm at each of its settings."""
    input:
        SWEEP.inputs,
    output:
        status=WORK / "{dataset}/sweep/{algorithm}.json",
    log:
        LOGS / "{dataset}/sweep/{algorithm}.log",
    priority: SWEEP.priority
    conda:
        ENVIRONMENT
    threads: SWEEP.threads
    resources:
        mem_mb=SWEEP.mem_mb,
        runtime=SWEEP.runtime,
    params:
        fingerprint=SWEEP.fingerprint,
        command=SWEEP.command,
    shell:
        "{params.command} {log:q}"


rule assess:
    """Compute a sweep's robustness and what derives from it."""
    input:
        ASSESS.inputs,
    output:
        status=WORK / "{dataset}/assess/{algorithm}.json",
    log:
        LOGS / "{dataset}/assess/{algorithm}.log",
    conda:
        ENVIRONMENT
    threads: ASSESS.threads
    resources:
        mem_mb=ASSESS.mem_mb,
        runtime=ASSESS.runtime,
    params:
        fingerprint=ASSESS.fingerprint,
        command=ASSESS.command,
    shell:
        "{params.command} {log:q}"
