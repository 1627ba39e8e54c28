library_sources += files(
  'address_set.c',
  'detours.c',
  'dominators.c',
  'flow_graph.c',
  'jump_tables.c',
  'kernel_edges.c',
  'kernel_tables.c',
  'links.c',
  'reader.c',
)
