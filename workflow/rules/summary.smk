rule write_tables:
    """Gather every job's findings."""
    input:
        TABLES.inputs,
    output:
        [report(table, category="Tables") for table in tables(table_names(STUDY))],
        RESULTS / "provenance.json",
        status=WORK / "write_tables.status.json",
    log:
        LOGS / "write_tables.log",
    conda:
        ENVIRONMENT
    threads: TABLES.threads
    resources:
        mem_mb=TABLES.mem_mb,
        runtime=TABLES.runtime,
    params:
        fingerprint=TABLES.fingerprint,
        command=TABLES.command,
    shell:
        "{params.command} {log:q}"


rule draw_figures:
    """Draw the paper's tables and figures."""
    input:
        FIGURES.inputs,
    output:
        [report(picture, category="Figures") for picture in figures(PAPER_FIGURES, ["png"])],
        figures(PAPER_FIGURES, ["pdf", "tsv"]),
        status=WORK / "draw_figures.status.json",
    log:
        LOGS / "draw_figures.log",
    conda:
        ENVIRONMENT
    threads: FIGURES.threads
    resources:
        mem_mb=FIGURES.mem_mb,
        runtime=FIGURES.runtime,
    params:
        fingerprint=FIGURES.fingerprint,
        command=FIGURES.command,
    shell:
        "{params.command} {log:q}"


rule write_report:
    """Write the self-contained report."""
    input:
        REPORT.inputs,
    output:
        report(RESULTS / "report.html", category="Report"),
        status=WORK / "write_report.status.json",
    log:
        LOGS / "write_report.log",
    conda:
        ENVIRONMENT
    threads: REPORT.threads
    resources:
        mem_mb=REPORT.mem_mb,
        runtime=REPORT.runtime,
    params:
        fingerprint=REPORT.fingerprint,
        command=REPORT.command,
    shell:
        "{params.command} {log:q}"


rule write_sensitivity:
    """Tabulate and plot how far each other reading moves R."""
    input:
        SENSITIVITY.inputs,
    output:
        tables(["sensitivity"]),
        figures(["sensitivity"]),
        status=WORK / "write_sensitivity.status.json",
    log:
        LOGS / "write_sensitivity.log",
    conda:
        ENVIRONMENT
    threads: SENSITIVITY.threads
    resources:
        mem_mb=SENSITIVITY.mem_mb,
        runtime=SENSITIVITY.runtime,
    params:
        fingerprint=SENSITIVITY.fingerprint,
        command=SENSITIVITY.command,
    shell:
        "{params.command} {log:q}"
