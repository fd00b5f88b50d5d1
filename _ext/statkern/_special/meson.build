scalar = ['_job', '_row_calls']
vector = ['_walk', '_logits', '_elementwise', '_information']
