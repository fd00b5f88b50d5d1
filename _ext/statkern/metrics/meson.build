scalar = ['_ranking']
vector = ['_areas', '_errors', '_totals']
