# libFuzzer programs, which scripts/fuzz runs.
foreach name : ['cache', 'core', 'debuginfo', 'go', 'recording', 'text']
  executable('fuzz-' + name, name + '.c', 'harness.c',
    dependencies: internals_dependency,
    link_args: '-fsanitize=fuzzer')
endforeach
