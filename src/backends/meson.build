library_sources += files(
  'bpftrace/expression.c',
  'bpftrace/program.c',
  'format.c',
  'tracefs/add_events.c',
  'tracefs/availability.c',
  'tracefs/definitions.c',
  'tracefs/event_list.c',
  'tracefs/fetch.c',
  'tracefs/listed_events.c',
  'tracefs/same_build.c',
  'tracefs/tracing.c',
  'tracefs/variables.c',
)
