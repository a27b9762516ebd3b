"""nilearn's permutation test, with voxel, cluster-size and cluster-mass correction."""

import study
from cores import CORES
from nilearn.maskers import NiftiMasker
from nilearn.mass_univariate import permuted_ols

grey = study.settings["sources"]["grey"]
masker = NiftiMasker(mask_img=grey["mask"]).fit()
maps = permuted_ols(
    tested_vars=study.is_patient.reshape(-1, 1),
    target_vars=masker.transform(study.files(grey["images"])),
    masker=masker,
    threshold=study.settings["univariate"]["cluster_forming_p"],
    n_perm=study.settings["permutations"],
    random_state=1,
    n_jobs=CORES,
)
masker.inverse_transform(maps["t"].ravel()).to_filename("peer/grey_t.nii.gz")
study.finish()
