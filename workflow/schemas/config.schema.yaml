$schema: https://json-schema.org/draft/2020-12/schema
description: A study. Paths are relative to the working directory.
type: object
additionalProperties: false
properties:
  datasets:
    description: Path of the dataset sheet. Default, the paper's 24 datasets.
    type: string
    minLength: 1
  results:
    description: Folder for the results. Default, results/<sheet name>.
    type: string
    minLength: 1
  algorithms:
    description: Algorithms to run. Default, the eleven and any that `settings` defines.
    type: array
    minItems: 1
    items: { type: string }
  settings:
    description: Each algorithm's values and options. Its module holds the schema of those.
    type: object
    default: {}
    propertyNames: { type: string }
    additionalProperties: { type: object }
  seed:
    description: The random seed.
    type: integer
    minimum: 0
    default: 1
  replicates:
    description: Seeds with which each algorithm that draws random numbers is run. Default, 1; in a review, 5.
    type: integer
    minimum: 1
    maximum: 100
  review:
    description: Also run the replicates, the baseline and the method variants, and report them. The target review sets it.
    type: boolean
    default: false
  scale:
    description: The scale of each dataset whose cell in the sheet is blank.
    enum: [none, rows]
    default: none
  baseline:
    description: Also run every sweep on the data shuffled within rows.
    type: boolean
    default: false
  retry_failed:
    description: Run again whatever failed, timed out or was too large.
    type: boolean
    default: false
  plugin_folder:
    description: Where plug-in commands run, and the first place searched for an estimator's module.
    type: string
    default: "."
  geo:
    description: Downloads from GEO.
    type: object
    default: {}
    additionalProperties: false
    properties:
      base_url:
        description: GEO or a mirror, up to and including /geo.
        type: string
        pattern: "^https?://"
        default: https://ftp.ncbi.nlm.nih.gov/geo
      cache:
        description: Folder of downloaded files.
        type: string
        default: results/geo-cache
      timeout_seconds:
        description: An attempt ends after this long with nothing, or next to nothing, arriving.
        type: number
        exclusiveMinimum: 0
        default: 120
      outage_minutes:
        description: How long to wait for a server that is down or busy.
        type: number
        minimum: 0
        default: 6
      attempts:
        description: Most tries per file. Default, as many as fit into outage_minutes.
        type: integer
        minimum: 1
  graph:
    description: The correlation graph and its spectral threshold scan.
    type: object
    default: {}
    additionalProperties: false
    properties:
      enabled:
        description: With false, there is no threshold scan and no graph, and paraclique does not run.
        type: boolean
        default: true
      signed:
        description: Join genes on r rather than on |r|.
        type: boolean
        default: false
      scan_from:
        description: Lowest threshold scanned. The step is 0.01.
        type: number
        minimum: 0.01
        maximum: 1
        default: 0.8
      scan_to:
        description: Highest threshold scanned.
        type: number
        minimum: 0.01
        maximum: 1
        default: 0.95
      window:
        description: Width of the window that slides over the sorted Fiedler vector.
        type: integer
        minimum: 2
        default: 5
      min_part:
        description: Fewest vertices that count as a part. It must exceed the window.
        type: integer
        minimum: 3
        default: 10
      centre:
        description: Centre of the window rises, from which a steep one is judged.
        enum: [median, mean]
        default: median
  limits:
    description: Raising a limit re-runs no finished work.
    type: object
    default: {}
    additionalProperties: false
    properties:
      minutes:
        description: Time limit of each job but downloads. Default, 60 or ten times the job's estimate, whichever is more.
        type: number
        exclusiveMinimum: 0
      minutes_by_algorithm:
        description: Time limits for single algorithms.
        type: object
        default: {}
        additionalProperties: { type: number, exclusiveMinimum: 0 }
      items:
        description: The most usable genes or cells that a dataset may have.
        type: integer
        minimum: 1
        default: 200000
      edges:
        description: Most edges that a graph may have.
        type: integer
        minimum: 1
        default: 50000000
  choose:
    description: The choose and grade targets.
    type: object
    default: {}
    additionalProperties: false
    properties:
      items:
        description: What is clustered. If every dataset is a file of single cells, the default is cells.
        enum: [genes, samples, cells]
        default: genes
      labels:
        description: Files or columns of known labels, to compare clusters of samples or cells with.
        type: [string, array]
        items: { type: string }
      batch:
        description: Files or columns of batches. Their effect is removed, unless adjust is false.
        type: [string, array]
        items: { type: string }
      adjust:
        description: Unless this is false, batch effects, outliers and other technical effects are removed first.
        type: boolean
      survival:
        description: The columns of the time and the event, to compare survival between clusters of samples.
        type: [string, array]
        items: { type: string }
      clusters:
        description: For the grade target, a file or a column with your own clusters.
        type: string
        minLength: 1
      within:
        description: The number of a cluster of samples or cells to divide; or that and what picks its clustering.
        type: [integer, object]
        minimum: 1
        required: [cluster]
        additionalProperties: false
        properties:
          cluster: { type: integer, minimum: 1 }
          take: { type: string, minLength: 1 }
          min_modules: { type: integer, minimum: 1 }
          max_modules: { type: integer, minimum: 1 }
      gene_sets:
        description: A file of gene sets to test the modules against. It does not affect the choice.
        type: string
        minLength: 1
      sample_table:
        description: A table with a row for each sample, and a column for each trait.
        type: string
        minLength: 1
      condition:
        description: The columns, or a DataSet's factors, in which replicates agree. With none, no samples are replicates.
        type: [string, array]
        items: { type: string }
      take:
        description: A candidate, as algorithm:run, or an algorithm, whose single run replaces the default answer.
        type: string
        minLength: 1
      min_modules:
        description: Candidates with fewer modules are skipped.
        type: integer
        minimum: 1
      max_modules:
        description: Candidates with more modules are skipped.
        type: integer
        minimum: 1
      min_size:
        description: Smaller modules are dropped from every candidate.
        type: integer
        minimum: 5
      max_size:
        description: Larger modules are dropped from every candidate.
        type: integer
        minimum: 5
  scorecard:
    description: The scorecard target.
    type: object
    default: {}
    additionalProperties: false
    properties:
      items:
        description: Size of the subset that trials use.
        type: integer
        minimum: 20
        default: 1000
      trials:
        description: Trials for stability and for noise.
        type: integer
        minimum: 2
        default: 30
      metrics:
        description: Metrics in the total.
        type: array
        minItems: 1
        uniqueItems: true
        items: &metric
          enum: [stability, noise, complexity, homogeneity, distance, covolume, shape, surface]
        default: [stability, noise, complexity, homogeneity, distance, covolume]
      weights:
        description: A metric's alpha, beta or w, in place of its default.
        type: object
        default: {}
        propertyNames: *metric
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            alpha: { type: number, minimum: 0 }
            beta: { type: number }
            w: { type: number, exclusiveMinimum: 0 }
      settings:
        description: The value at which an algorithm is scored, in place of its recommended one.
        type: object
        default: {}
      complexity:
        description: The exponent of the number of genes in an algorithm's running time, in place of its declared one.
        type: object
        default: {}
        additionalProperties: { type: number, minimum: 0 }
