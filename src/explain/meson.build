library_sources += files(
  'attributes.c',
  'dies.c',
  'known_bugs.c',
  'locations.c',
  'reasons.c',
  'related_dies.c',
  'why.c',
  'why_arguments.c',
  'why_files.c',
  'why_lookup.c',
  'why_sites.c',
)
