library_sources += files(
  'btf_file.c',
  'prototypes.c',
)
