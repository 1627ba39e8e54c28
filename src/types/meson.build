library_sources += files(
  'dwarf_type_names.c',
  'dwarf_types.c',
  'publish.c',
  'types.c',
)
