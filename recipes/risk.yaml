# Who is at risk, after Mourão-Miranda et al. (2012): a Gaussian process classifier inside recursive feature
# elimination. Six sources are six chances, so read the family-wise p. The held-out probabilities then serve as
# a risk score for later illness.
title: Adolescents at risk (simulated data)
samples: data/participants.tsv
target: group
positive: at_risk
sources:
  neutral_in_happy: { images: "data/images/{participant_id}_neutral_in_happy.nii.gz", mask: data/mask.nii.gz }
  mild_happy: { images: "data/images/{participant_id}_mild_happy.nii.gz", mask: data/mask.nii.gz }
  intense_happy: { images: "data/images/{participant_id}_intense_happy.nii.gz", mask: data/mask.nii.gz }
  neutral_in_fear: { images: "data/images/{participant_id}_neutral_in_fear.nii.gz", mask: data/mask.nii.gz }
  mild_fear: { images: "data/images/{participant_id}_mild_fear.nii.gz", mask: data/mask.nii.gz }
  intense_fear: { images: "data/images/{participant_id}_intense_fear.nii.gz", mask: data/mask.nii.gz }
select: { method: rfe, step: 1000 } # The paper drops 5000 voxels a step, from images with far more.
model: { type: gpc }
validation:
  leave_out: pair
  inner: { folds: 3 } # The paper has { leave_out: pair } here too.
relate:
  - { column: later_illness, where: { group: at_risk } }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 20 # Kept low for a quick demo. Use 1000 or more for a paper.
