library_sources += files(
  'btf_types.c',
  'c_types.c',
  'dwarf_type_names.c',
  'dwarf_types.c',
  'publish.c',
  'types.c',
)
