# No header or library of statkern's is needed: Cython finds the .pxd on Python's path, and binds the calls at import.
project('ensemble-doubt', 'c', 'cython', default_options: ['buildtype=release'])

py = import('python').find_installation(pure: false)
py.extension_module('ensemble_doubt', 'ensemble_doubt.pyx', install: true)
