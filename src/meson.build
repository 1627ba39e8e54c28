library_sources = []
subdir('base')
subdir('arch')
subdir('go')
subdir('target')
subdir('code')
subdir('dwarf')
subdir('btf')
subdir('functions')
subdir('types')
subdir('find')
subdir('values')
subdir('source')
subdir('address')
subdir('kernel')
subdir('points')
subdir('stack')
subdir('probe')
subdir('backends')
subdir('check')
subdir('explain')
subdir('cli')

libunistring = cc.find_library('unistring')
libiberty = cc.find_library('iberty', static: true, has_headers: 'libiberty/demangle.h')
library_dependencies = [
  dependency('libdw', version: '>=0.188'),
  dependency('libelf'),
  dependency('libdebuginfod').partial_dependency(compile_args: true),
  dependency('libbpf', version: '>=1.1', include_type: 'system'),
  dependency('capstone', include_type: 'system'),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
  dependency('libtracefs', include_type: 'system'),
  dependency('libtraceevent', include_type: 'system'),
  dependency('libdeflate'),
  dependency('libzstd'),
  dependency('liblzma'),
  dependency('liblz4'),
  dependency('zlib'),
  dependency('libxxhash'),
  dependency('libmd'),
  dependency('threads'),
  dependency('dl'),
  libiberty,
]
private_headers = include_directories('.')

# Unit tests and fuzzers link this archive, to reach what the shared library hides.
internals = static_library('dwfind-internals', library_sources,
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true)
internals_dependency = declare_dependency(link_with: internals,
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies)

libdwfind = shared_library('dwfind',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: library_dependencies,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libdwfind.map',
  link_depends: 'libdwfind.map',
  version: '1.1.0',
  install: true)
