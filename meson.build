project('dwfind', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DDWFIND_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wformat=2', '-Wstrict-prototypes',
    '-Wmissing-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings', '-Wimplicit-fallthrough'),
  language: 'c')
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

public_headers = include_directories('include')
subdir('src')

# The loader knows the system's own folder. Under any other prefix, the command says where to look.
library_path = get_option('prefix') == '/usr' ? '' : '$ORIGIN' / run_command('realpath', '-ms',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()

# At the top of the build folder, where people look for it.
dwfind = executable('dwfind', cli_sources,
  include_directories: public_headers,
  link_with: libdwfind,
  dependencies: [dependency('json-c'), libiberty, libunistring],
  install_rpath: library_path,
  install: true)

# Off PATH, so that only a caller that is pointed there gets dwfind in place of these tools.
tools_folder = get_option('libexecdir') / 'dwfind'
from_tools_folder = run_command('realpath', '-ms', '--relative-to', get_option('prefix') / tools_folder,
  get_option('prefix') / get_option('bindir') / 'dwfind', check: true).stdout().strip()
foreach tool : ['addr2line', 'llvm-addr2line', 'llvm-symbolizer']
  install_symlink(tool, pointing_to: from_tools_folder, install_dir: tools_folder)
endforeach

install_subdir('include/dwfind', install_dir: get_option('includedir'))
import('pkgconfig').generate(libdwfind, filebase: 'libdwfind', name: 'libdwfind',
  description: 'Finds source functions in optimised code')
install_man('man/dwfind.1', 'man/libdwfind.3')
foreach topic : ['addr2line', 'addresses', 'checks', 'json', 'points', 'probes', 'stacks', 'targets', 'trace',
    'values']
  install_man('man/dwfind-@0@.7'.format(topic))
endforeach
install_data('completion/dwfind.bash', rename: 'dwfind',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion/_dwfind', install_dir: get_option('datadir') / 'zsh/site-functions')

subdir('tests')
