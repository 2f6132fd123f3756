# micromamba create -f testdata/peers/environment.yml
name: hpvpinn-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu
  - scikit-fem
  - numpy
  - scipy
  - sympy
  - threadpoolctl
  - libblas=*=*openblas
  - mypy
  - ruff
