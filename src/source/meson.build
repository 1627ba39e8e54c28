library_sources += files(
  'extent.c',
  'language.c',
  'search.c',
  'source_text.c',
  'statement_graph.c',
  'tokens.c',
)
