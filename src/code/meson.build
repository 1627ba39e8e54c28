library_sources += files(
  'dominators.c',
  'flow_graph.c',
  'jump_tables.c',
  'links.c',
  'reader.c',
)
