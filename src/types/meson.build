library_sources += files(
  'members.c',
  'type_names.c',
  'types.c',
)
