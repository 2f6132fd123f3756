# micromamba create -f testdata/peers/environment.yml
# FreeFEM comes apart from this. On Debian: apt-get install freefem++ libfreefem++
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
