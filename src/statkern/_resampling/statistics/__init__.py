"""The statistics that can be resampled. None knows of clusters, strata or intervals."""
