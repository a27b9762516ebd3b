# Patients against controls, from grey-matter maps, with every default: a Gaussian process classifier,
# 5 folds × 5 repeats, and a permutation test. To use it on your own study, change the paths and column names.
title: Patients against controls (simulated data)
samples: data/participants.tsv
target: group
positive: patient
sources:
  grey:
    images: data/images/{participant_id}_grey.nii.gz
    mask: data/mask.nii.gz
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 200 # Kept low for a quick demo. Use 1000 or more for a paper.
