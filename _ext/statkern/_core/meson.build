scalar = ['_cpu_features', '_id_codes', '_search']
