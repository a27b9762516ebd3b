# Symptom scores from grey matter, after Johnston's thesis: relevance vector regression on the voxels that
# correlate most with the score. How many is tuned inside each training fold.
title: Symptom severity from grey matter (simulated data)
samples: data/participants.tsv
target: symptoms
sources:
  grey: { images: "data/images/{participant_id}_grey.nii.gz", mask: data/mask.nii.gz }
select: { method: correlation, keep: [30, 100, 300] }
model: { type: rvr }
validation:
  leave_out: participant_id
  tune_on: [rmse, r] # Ties go to r.
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 20 # Kept low for a quick demo. Use 1000 or more for a paper.
