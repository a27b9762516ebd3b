# From fMRI runs to a diagnosis, after Johnston's thesis. glm.yaml makes a reward and a loss contrast for each
# person; a Gaussian SVM then learns from the voxels where the groups differ most.
title: Diagnosis from reward and loss responses (simulated data)
samples: data/participants.tsv
target: group
positive: patient
sources:
  loss: { images: "first-level/maps/{participant_id}_loss_effect.nii.gz", mask: data/mask.nii.gz }
  reward: { images: "first-level/maps/{participant_id}_reward_effect.nii.gz", mask: data/mask.nii.gz }
select: { method: t-test, keep: [10, 30, 100] }
model: { type: svm, kernel: rbf }
validation: { leave_out: participant_id }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 40 # Kept low for a quick demo. Use 1000 or more for a paper.
