"""nilearn's searchlight, with a linear SVM."""

import study
from cores import CORES
from nilearn import decoding, image
from sklearn.svm import SVC

grey = study.settings["sources"]["grey"]
searchlight = decoding.SearchLight(
    mask_img=grey["mask"],
    estimator=SVC(C=study.settings["model"]["C"], kernel="linear"),
    radius=study.settings["searchlight"]["radius"],
    cv=study.splits(),
    n_jobs=CORES,
)
searchlight.fit(image.concat_imgs(study.files(grey["images"])), study.is_patient)
searchlight.scores_img_.to_filename("peer/grey_searchlight.nii.gz")
study.finish()
