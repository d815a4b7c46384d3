localrules:
    download,
    check_datasets,


rule download:
    """Fetch an accession into the GEO cache."""
    input:
        DOWNLOAD.inputs,
    output:
        status=WORK / "{dataset}/download.json",
    log:
        LOGS / "{dataset}/download.log",
    priority: 1000
    conda:
        ENVIRONMENT
    threads: DOWNLOAD.threads
    resources:
        mem_mb=DOWNLOAD.mem_mb,
        runtime=DOWNLOAD.runtime,
    params:
        fingerprint=DOWNLOAD.fingerprint,
        command=DOWNLOAD.command,
    shell:
        "{params.command} {log:q}"


rule prepare:
    """Read, check and transform a dataset."""
    input:
        PREPARE.inputs,
    output:
        status=WORK / "{dataset}/prepare.json",
    log:
        LOGS / "{dataset}/prepare.log",
    priority: 1000
    conda:
        ENVIRONMENT
    threads: PREPARE.threads
    resources:
        mem_mb=PREPARE.mem_mb,
        runtime=PREPARE.runtime,
    params:
        fingerprint=PREPARE.fingerprint,
        command=PREPARE.command,
    shell:
        "{params.command} {log:q}"


rule check_datasets:
    """Stop the study if no dataset is usable."""
    input:
        CHECK.inputs,
    output:
        status=WORK / "check_datasets.status.json",
    log:
        LOGS / "check_datasets.log",
    priority: 1001
    conda:
        ENVIRONMENT
    threads: CHECK.threads
    resources:
        mem_mb=CHECK.mem_mb,
        runtime=CHECK.runtime,
    params:
        fingerprint=CHECK.fingerprint,
        command=CHECK.command,
    shell:
        "{params.command} {log:q}"
