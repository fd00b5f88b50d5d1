cpp = meson.get_compiler('cpp')

folder_of = 'import importlib.util as u, sys; print(u.find_spec(sys.argv[1]).submodule_search_locations[0])'
numpy_dir = run_command(py, '-c', folder_of, 'numpy', check: true).stdout().strip()
pythran_dir = run_command(py, '-c', folder_of, 'pythran', check: true).stdout().strip()

add_project_arguments(
  '-I', meson.project_source_root() / '_ext',
  '-Xboundscheck=@0@'.format(get_option('boundscheck') ? 'True' : 'False'),
  '-Xwraparound=False', '-Xcdivision=True', '-Xinitializedcheck=False', '-Xauto_pickle=False',
  language: 'cython',
)
# A product is fused with a sum only where the code asks, so compensated sums survive and builds agree.
add_project_arguments(cpp.get_supported_arguments('-ffp-contract=off', '-fno-math-errno'), language: 'cpp')

libraries = declare_dependency(
  include_directories: include_directories('..'),
  compile_args: ['-I' + numpy_dir / '_core/include', '-I' + pythran_dir, '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION'],
  dependencies: [
    cpp.find_library('npyrandom', dirs: numpy_dir / 'random/lib'),
    cpp.find_library('npymath', dirs: numpy_dir / '_core/lib'),
  ],
)

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2']
  instruction_sets += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512cd', '-mavx512dq', '-mavx512bw', '-mavx512vl'],
  }
endif

# Each family's meson.build lists its modules: `scalar` ones are built once, `vector` ones once per instruction set.
foreach family : ['_core', '_special', '_significance', 'metrics', 'calibration', 'distributions', '_resampling',
                  '_table', '_io']
  scalar = []
  vector = []
  subdir(family)
  builds = []
  foreach stem : scalar
    builds += [[stem, stem, []]]
  endforeach
  foreach stem : vector
    foreach name, flags : instruction_sets
      builds += [[stem, stem + '_' + name, flags]]
    endforeach
  endforeach
  foreach build : builds
    py.extension_module(
      build[1], family / build[0] + '.pyx',
      cython_args: ['--module-name', '.'.join(['statkern', family, build[1]])],
      cpp_args: build[2],
      dependencies: libraries,
      subdir: 'statkern' / family,
      install: true,
    )
  endforeach
endforeach

py.extension_module('cython_api', 'cython_api.pyx', subdir: 'statkern', install: true)
py.install_sources('__init__.pxd', 'cython_api.pxd', subdir: 'statkern')
