# Drivers for the tests: each is a program that may use the library's internals.
foreach source : run_command('sh', '-c', 'find drivers -name "*.c" 2>/dev/null | sort', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: internals_dependency)
endforeach

if get_option('fuzzers')
  subdir('fuzz')
endif
