library_sources += files(
  'bpftrace/program.c',
  'tracefs/add_events.c',
  'tracefs/availability.c',
  'tracefs/definitions.c',
  'tracefs/event_list.c',
  'tracefs/listed_events.c',
  'tracefs/same_build.c',
  'tracefs/tracing.c',
  'tracefs/variables.c',
)
