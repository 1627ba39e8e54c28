library_sources += files(
  'expression.c',
  'frame.c',
  'location.c',
  'object.c',
  'scope.c',
  'strings.c',
  'term.c',
)
