project(
  'statkern', 'cpp', 'cython',
  version: '0.1.0',
  meson_version: '>=1.4',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'cython_language=cpp'],
)

py = import('python').find_installation(pure: false)

install_subdir('src/statkern', install_dir: py.get_install_dir())
subdir('_ext/statkern')
