# The jobs' environment under `snakemake --sdm conda`. The versions are those of requirements*.txt.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - anndata==0.12.6
      - geoparse==2.0.4
      - graspologic-native==1.3.1
      - h5py==3.16.0
      - jinja2==3.1.6
      - joblib==1.6.0
      - jsonschema==4.26.0
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - networkx==3.6.1
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - platformdirs==4.16.0
      - psutil==7.2.2
      - pyyaml==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - six==1.17.0
      - tenacity==9.2.1
      - threadpoolctl==3.8.0
