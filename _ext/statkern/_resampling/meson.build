scalar = ['_rows', '_limit', '_moments']
vector = ['_draws', '_order_sums']
