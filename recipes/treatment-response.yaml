# Who will respond to treatment, after Johnston's thesis: 13 clinical variables and no images. The variables
# whose group means differ least are dropped, and stepwise LDA is the baseline.
title: Response to treatment (simulated data)
samples: data/participants.tsv
target: response
positive: responder
sources:
  svm:
    columns:
      &clinical [
        age,
        sex,
        inhibition_errors,
        reaction_time,
        reaction_time_sd,
        conduct_problems,
        iq,
        inattention,
        hyperactivity,
        anxiety,
        working_memory,
        deprivation,
        height_z,
      ]
    select: { method: mean-difference, keep: [1, 2, 3, 4, 6, 9, 13] }
    model: { type: svm, kernel: rbf, C: [1, 10] }
  stepwise_lda:
    columns: *clinical
    select: { method: stepwise }
    model: { type: lda }
scale: min-max
validation:
  leave_out: participant_id
  tune_on: [minority_sensitivity, accuracy]
permutations: 40 # Kept low for a quick demo. Use 1000 or more for a paper.
