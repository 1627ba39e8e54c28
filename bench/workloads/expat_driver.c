/* Parses the document that WORKLOAD names: whole, in pieces, as UTF-16, and with bytes changed. */
#include <expat.h>
#include <stdio.h>

/* NOLINTBEGIN(misc-unused-parameters): the handlers need only exist. */

static void on_start(void *parser, const char *name, const char **attributes)
{
	XML_GetCurrentLineNumber(parser);
}

static void on_name(void *parser, const char *name)
{
}

static void on_text(void *parser, const char *text, int length)
{
}

static void on_pair(void *parser, const char *first, const char *second)
{
}

static void on_element(void *parser, const char *name, XML_Content *model)
{
	XML_FreeContentModel(parser, model);
}

static int on_entity(XML_Parser parser, const char *context, const char *base, const char *system,
		     const char *public)
{
	XML_Parser inner = XML_ExternalEntityParserCreate(parser, context, NULL);
	int status = XML_Parse(inner, "<?xml encoding='latin1'?><!-- outer -->", 39, 1);
	XML_ParserFree(inner);
	return status;
}

/* NOLINTEND(misc-unused-parameters) */

static void parse(const char *text, int size, int piece, int has_namespaces)
{
	XML_Parser parser = has_namespaces ? XML_ParserCreateNS(NULL, '|') : XML_ParserCreate(NULL);
	XML_SetHashSalt(parser, 1);
	XML_UseParserAsHandlerArg(parser);
	XML_SetElementHandler(parser, on_start, on_name);
	XML_SetCharacterDataHandler(parser, on_text);
	XML_SetCommentHandler(parser, on_name);
	XML_SetProcessingInstructionHandler(parser, on_pair);
	XML_SetNamespaceDeclHandler(parser, on_pair, on_name);
	XML_SetElementDeclHandler(parser, on_element);
	XML_SetExternalEntityRefHandler(parser, on_entity);
	XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
	XML_SetDefaultHandlerExpand(parser, has_namespaces ? NULL : on_text);
	int at = 0;
	while (at + piece < size && XML_Parse(parser, text + at, piece, 0))
		at += piece;
	if (!XML_Parse(parser, text + at, size - at, 1))
		XML_ErrorString(XML_GetErrorCode(parser));
	XML_ParserFree(parser);
}

int main(void)
{
	static char text[1 << 14], wide[2 << 14];
	FILE *file = fopen(WORKLOAD, "r");
	if (!file)
		return 1;
	int size = (int)fread(text, 1, sizeof(text), file);
	for (int i = 0; i < size; i++)
		wide[2L * i] = text[i];
	for (int piece = 1; piece < 2 * size; piece *= 7) {
		parse(text, size, piece, piece % 3 == 1);
		parse(wide, 2 * size, piece, 0);
	}
	for (int at = 0; at < size; at += 11) {
		char kept = text[at];
		text[at] = "<&\"\x80 %]:"[at % 8];
		parse(text, size, size, at % 2);
		text[at] = kept;
	}
	return 0;
}
