library_sources += files(
  'bodies.c',
  'folding.c',
  'function_graph.c',
  'function_index.c',
  'function_lists.c',
  'identity.c',
  'instance.c',
  'owners.c',
  'row_in_force.c',
  'rows.c',
  'start.c',
  'template_arguments.c',
)
