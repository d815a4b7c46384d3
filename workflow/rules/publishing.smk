localrules:
    list_finished,
    publish,


checkpoint list_finished:
    """Find the sweeps that have a result. Only those have membership and item files."""
    input:
        statuses_of_group,
        tables_if_readings,
        clock=clock_of("list_finished"),
    output:
        status=WORK / "finished.{group}.json",
    log:
        LOGS / "finished.{group}.log",
    wildcard_constraints:
        group=one_of(PUBLISHED_NAMES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        results=context(RESULTS),
        datasets=setting(DATASET_NAMES),
        algorithms=setting(lambda wildcards: PUBLISHED_NAMES[wildcards.group]),
        code=code_of("list_finished.py"),
        supervisor=supervisor_of("list_finished", demands.light, essential=True),
    shell:
        "{params.supervisor} --log={log:q} list_finished.py"
        " --results={params.results:q} --datasets={params.datasets:q} --algorithms={params.algorithms:q}"


rule publish:
    """Copy a sweep's memberships, or its items' scores, to the names that the user gave."""
    input:
        unpack(table_to_publish),
        clock=clock_of_copy,
    output:
        RESULTS / "{kind}/{name}/{listed}.tsv.gz",
    log:
        LOGS / "publish/{kind}/{name}/{listed}.log",
    wildcard_constraints:
        kind="memberships|items",
        name=one_of(DATASET_NAMES),
        listed=one_of(PUBLISHED_NAMES["algorithms"] + PUBLISHED_NAMES["readings"]),
    conda:
        ENVIRONMENT
    params:
        folder=subpath(output[0], parent=True),
        failure=failure_of,
    shell:
        "if [ -s {input.table:q} ]; then mkdir -p -- {params.folder:q} && cp -- {input.table:q} {output:q};"
        " else printf '%s\\n' {params.failure:q} | tee -- {log:q} >&2; false; fi"
