# Decoding within each person, after Habes et al. (2013): one beta image a trial, and a classifier for each pair
# of valences. Whole runs are left out, since neighbouring trials share noise.
title: Valence, decoded within each person (simulated data)
samples: data/samples.tsv # One row a trial, as `brainfold glm` writes with `estimate: trial`.
each: participant_id
target: condition
sources:
  trials: { images: "data/images/{sample}_beta.nii.gz", mask: data/mask.nii.gz }
select:
  - { method: f-test, keep: 50% } # The F of the difference between conditions.
  - { method: rfe, keep: 5%, step: 50% }
model: { type: svm, kernel: linear, C: [0.001, 1], classes: pairwise }
validation: { leave_out: run }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 20 # Kept low for a quick demo. The paper has 200.
