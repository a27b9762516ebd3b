# A healthy reference, after Oliveira et al. (2013): learn from controls alone to tell emotional from neutral
# faces, then ask where patients depart from that pattern.
title: Patients against a healthy reference (simulated data)
samples: data/samples.tsv # Two rows a person.
target: condition
positive: emotional
sources:
  faces: { images: "data/images/{sample}_faces.nii.gz", mask: data/mask.nii.gz }
model: { type: gpc }
train_on: { group: control }
validation: { leave_out: pair } # Each control is tested together with their matched patient.
report_by: [group]
relate:
  - { column: group, by: condition }
  - { column: medication_load, where: { group: patient }, by: condition }
atlas: { image: data/atlas.nii.gz, labels: data/atlas.tsv }
background: data/anatomy.nii.gz
permutations: 200 # Kept low for a quick demo. Use 1000 or more for a paper.
