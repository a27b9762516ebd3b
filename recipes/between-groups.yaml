# Groups told apart by a few clusters, after Habes et al. (2013): the mean of each cluster that responds in
# everyone, then stepwise LDA by Wilks' lambda. Clusters are found again in each training fold; found once on
# everyone, they would make the accuracy circular.
title: Groups told apart by cluster means (simulated data)
samples: data/participants.tsv
target: group
positive: patient
sources:
  valence:
    images: ["data/images/{participant_id}_positive.nii.gz", "data/images/{participant_id}_negative.nii.gz"]
    mask: data/mask.nii.gz
select:
  - { method: clusters, effect: main, p: 0.001, extent: 10, keep: 5 }
  - { method: stepwise }
model: { type: lda }
validation: { leave_out: participant_id }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 100 # Kept low for a quick demo. Use 1000 or more for a paper.
