library_sources += files(
  'expressions.c',
  'extent.c',
  'language.c',
  'macros.c',
  'search.c',
  'source_text.c',
  'statement_graph.c',
  'tokens.c',
)
