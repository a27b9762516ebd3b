# The first step of the reward-loss recipe: from each person's fMRI run (simulated) to two contrast images.
# Run it with `brainfold glm glm.yaml --out first-level`.
samples: data/participants.tsv
bold: data/runs/{participant_id}_bold.nii.gz
events: data/runs/{participant_id}_events.tsv
confounds: data/runs/{participant_id}_confounds.tsv
mask: data/mask.nii.gz
tr: 2.5
slice_time_ref: 0
smooth: 8
high_pass: 128
contrasts:
  reward: win - neutral
  loss: loss - neutral
