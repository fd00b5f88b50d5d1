scalar = ['_classes', '_beta_race']
vector = ['_log_densities', '_summaries']
