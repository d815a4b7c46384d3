usage:
  mandatory-flags:
    desc: Install the package first (`pip install .` in a clone). It holds the library that the rules call.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
