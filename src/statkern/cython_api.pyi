# The functions are declared in cython_api.pxd. Python sees only their addresses.
