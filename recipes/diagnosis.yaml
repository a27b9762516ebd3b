# Diagnosis from structure, after Johnston's thesis: grey and white matter joined, the voxels whose group means
# differ most, and a Gaussian SVM. The cut-off and C are tuned inside each training fold.
title: Diagnosis from grey and white matter (simulated data)
samples: data/participants.tsv
target: group
positive: patient
sources:
  tissue:
    images: ["data/images/{participant_id}_grey.nii.gz", "data/images/{participant_id}_white.nii.gz"]
    mask: data/mask.nii.gz
select: { method: mean-difference, threshold: search } # From coarse to fine.
model: { type: svm, kernel: rbf, C: [1, 10] } # A list under gamma would tune the kernel's width too.
validation:
  leave_out: participant_id
  inner: { folds: 3 } # The thesis leaves one out here too.
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 20 # Kept low for a quick demo. Use 1000 or more for a paper.
