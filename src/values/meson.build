library_sources += files(
  'expression.c',
  'frame.c',
  'location.c',
  'scope.c',
)
