library_sources += files(
  'kernel_instructions.c',
  'kernel_rules.c',
)
