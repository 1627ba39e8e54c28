library_sources += files(
  'inlining.c',
  'steps.c',
  'tables.c',
)
