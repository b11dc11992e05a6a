# Part of the checks: this measures a launch, and the checks about speed judge the measurements.
target_sources(wt_checks PRIVATE
    hot_spots.c
    measure.c
    request.c
    speed.c
    uploads.c
)
