scalar = ['_ranks', '_signed_rank', '_walsh', '_sign_flips']
vector = ['_pairs']
