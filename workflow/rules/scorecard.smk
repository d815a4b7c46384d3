rule measure_scorecard:
    """Run one algorithm's trials and measure its clusters."""
    input:
        MEASURE.inputs,
    output:
        status=WORK / "{dataset}/measure_scorecard/{algorithm}.json",
    log:
        LOGS / "{dataset}/measure_scorecard/{algorithm}.log",
    conda:
        ENVIRONMENT
    threads: MEASURE.threads
    resources:
        mem_mb=MEASURE.mem_mb,
        runtime=MEASURE.runtime,
    params:
        fingerprint=MEASURE.fingerprint,
        command=MEASURE.command,
    shell:
        "{params.command} {log:q}"


rule write_scorecard:
    """Turn measurements into points, and add them to the report."""
    input:
        SCORECARD.inputs,
    output:
        tables(SCORECARD_TABLES),
        figures(SCORECARD_FIGURES),
        status=WORK / "write_scorecard.status.json",
    log:
        LOGS / "write_scorecard.log",
    conda:
        ENVIRONMENT
    threads: SCORECARD.threads
    resources:
        mem_mb=SCORECARD.mem_mb,
        runtime=SCORECARD.runtime,
    params:
        fingerprint=SCORECARD.fingerprint,
        command=SCORECARD.command,
    shell:
        "{params.command} {log:q}"
