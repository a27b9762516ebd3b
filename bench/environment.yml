# The Python peers:
#   micromamba create -f bench/environment.yml -p ~/brainfold-peer
#   npm run bench -- --python ~/brainfold-peer/bin/python
name: brainfold-peer
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - numpy=2.5
  - scipy=1.18
  - scikit-learn=1.9 # The peers call its private binding of libsvm.
  - nilearn=0.14
  - nibabel=5.4
  - pandas=3.0
  - threadpoolctl
