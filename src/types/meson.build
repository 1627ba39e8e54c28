library_sources += files(
  'c_types.c',
  'dwarf_type_names.c',
  'dwarf_types.c',
  'publish.c',
  'types.c',
)
