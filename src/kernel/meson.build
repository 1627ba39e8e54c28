library_sources += files(
  'instruction_rules.c',
  'kernel_rules.c',
  'profile.c',
  'running_lists.c',
)
