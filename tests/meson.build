# Each driver is a program for the tests, which may use the library's internals.
driver_names = [
  'decode',
  'flow',
  'image_facts',
  'index_check',
  'judge',
  'libdw_liberties',
  'line_rows',
  'own_process',
  'parse_query',
  'plain_walk',
  'resolve_numbers',
  'show_values',
  'sieve_check',
]
if host_machine.cpu_family() == 'x86_64'
  driver_names += ['replay', 'unwind_self']
endif
drivers = []
foreach name : driver_names
  drivers += executable(name, 'drivers' / name + '.c', dependencies: internals_dependency)
endforeach
if host_machine.cpu_family() == 'x86_64'
  drivers += executable('read_values', 'drivers/read_values.c',
    objects: dwfind.extract_objects(printer_sources),
    dependencies: [internals_dependency, dependency('json-c'), libunistring])
endif

# For `meson test` and `meson dist`. The script fails, and says why, where pytest is missing.
test('everyday', files('run'), args: ['-m', 'not (guest or corpus or namespaces)'],
  env: {'DWFIND_BUILD': meson.project_build_root()},
  depends: [dwfind, drivers],
  timeout: 1800)

if get_option('fuzzers')
  subdir('fuzz')
endif
