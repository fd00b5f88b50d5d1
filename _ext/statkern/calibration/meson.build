scalar = ['_bin_sums']
