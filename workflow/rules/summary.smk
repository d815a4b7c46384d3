# The tables and the report are local, since only the main process knows which targets were asked for.


checkpoint list_finished:
    """Find the working files that are not empty. Only those are published."""
    input:
        jobs=gathered(jobs_to_publish),
    output:
        status=LAYOUT.listing("{group}"),
    wildcard_constraints:
        group="algorithms|readings|choice",
    localrule: True
    params:
        group=lambda wildcards: wildcards.group,
        parts=parts_to_publish,
        items=lambda wildcards: STUDY.items if wildcards.group == "choice" else None,
    shell:
        supervised("list_finished.py", essential=True)


rule publish:
    """Copy a working file to the name that the user gave."""
    input:
        unpack(file_to_publish),
    output:
        RESULTS / "{kind}/{name}/{file}",
    log:
        LOGS / "publish/{kind}/{name}/{file}.log",
    wildcard_constraints:
        kind="memberships|items|choice",
        name=one_of(DATASET_NAMES),
        file=publishable_names(),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=subpath(output[0], parent=True),
        failure=failure_of,
    shell:
        "if [ -s {input.source:q} ]; then mkdir -p -- {params.folder:q} && cp -- {input.source:q} {output:q};"
        " else printf '%s\\n' {params.failure:q} | tee -- {log:q} >&2; false; fi"


rule write_tables:
    """Gather every job's findings."""
    input:
        published_files("algorithms"),
        jobs=gathered(jobs_of_study),
        checked=required([WITH_DATA, LAYOUT.listing("algorithms")]),
    output:
        tables=[report(table, category="Tables") for table in LAYOUT.tables(tables_of_study())],
        provenance=LAYOUT.provenance,
        usage=LOGS / "jobs.tsv",
        status=WORK / "write_tables.status.json",
    localrule: True
    params:
        study=described_study,
        names=tables_of_study,
        scorecard=SCORECARD,
        published=checksum(PUBLISHED),
        run=untracked(described_run),
    shell:
        supervised("write_tables.py", estimates.summary, essential=True)


rule draw_figures:
    """Draw the paper's tables and figures."""
    input:
        rules.write_tables.output.tables,
        tabulated=required(rules.write_tables.output.status),
    output:
        [report(picture, category="Figures") for picture in LAYOUT.figures(PAPER_FIGURES, ["png"])],
        LAYOUT.figures(PAPER_FIGURES, ["pdf", "tsv"]),
        status=WORK / "draw_figures.status.json",
    shell:
        supervised("draw_figures.py", estimates.summary, essential=True)


rule write_report:
    """Write the self-contained report, of the study or of the choice, and of the other too if that is current."""
    input:
        parts=required(parts_of_report),
    output:
        report(LAYOUT.report, category="Report"),
        status=WORK / "write_report.status.json",
    localrule: True
    params:
        opening=lambda wildcards: "choice" if "choose" in TARGETS else "study",
    shell:
        supervised("write_report.py", estimates.write_report, essential=True)


rule write_sensitivity:
    """Tabulate and plot how far each method variant changes robustness."""
    input:
        published_files("readings"),
        jobs=gathered(for_each("{dataset}/assess/{algorithm}.json", algorithms=ALGORITHMS + VARIANTS)),
        tabulated=required([rules.write_tables.output.status, LAYOUT.listing("readings")]),
    output:
        LAYOUT.figures(["sensitivity"]),
        table=LAYOUT.table("sensitivity"),
        status=WORK / "write_sensitivity.status.json",
    params:
        datasets=DATASET_NAMES,
        variants=described_variants,
    shell:
        supervised("write_sensitivity.py", estimates.summary, essential=True)
