"""nilearn's first-level model, with a person on each core."""

import pandas
import study
from cores import parallel_map
from nilearn.glm.first_level import FirstLevelModel
from study import settings


def fit(person):
    bold, events, confounds = (settings[key].format_map(person) for key in ("bold", "events", "confounds"))
    model = FirstLevelModel(
        mask_img=settings["mask"],
        t_r=settings["tr"],
        smoothing_fwhm=settings["smooth"],
        high_pass=1 / settings["high_pass"],
        noise_model=settings["noise"],
        hrf_model="spm",
    )
    model.fit(bold, events=pandas.read_csv(events, sep="\t"), confounds=pandas.read_csv(confounds, sep="\t"))
    for name, formula in settings["contrasts"].items():
        images = model.compute_contrast(formula, output_type="all")
        images["effect_size"].to_filename(f"peer/{person['participant_id']}_{name}_effect.nii.gz")
        images["stat"].to_filename(f"peer/{person['participant_id']}_{name}_t.nii.gz")


parallel_map(fit, study.people)
study.finish()
