library_sources += files(
  'function_index.c',
  'function_lists.c',
  'identity.c',
  'instance.c',
  'owners.c',
)
