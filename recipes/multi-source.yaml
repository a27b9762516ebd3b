# Several biomarkers, one decision, after Hahn et al. (2011): a Gaussian process classifier for each fMRI
# condition, and a decision tree over their probabilities. The tree learns inside each training fold.
title: Several sources, combined by a tree (simulated data)
samples: data/participants.tsv
target: group
positive: patient
sources:
  sad_faces: # A block design: every block trains, and each person's mean is tested.
    samples: data/sad_faces.tsv
    images: data/images/{sample}_sad_faces.nii.gz
    mask: data/mask.nii.gz
    test_on: mean
  neutral_faces: { images: "data/images/{participant_id}_neutral_faces.nii.gz", mask: data/mask.nii.gz }
  reward: { images: "data/images/{participant_id}_reward.nii.gz", mask: data/mask.nii.gz }
  loss: { images: "data/images/{participant_id}_loss.nii.gz", mask: data/mask.nii.gz }
  motion: { columns: [mean_fd, max_fd] } # A control: head motion alone should not tell the groups apart.
model: { type: gpc }
combine: { method: tree, sources: [sad_faces, neutral_faces, reward, loss] }
validation: { leave_out: pair }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 40 # Kept low for a quick demo. Use 1000 or more for a paper.
