/* Loads and dumps the documents that WORKLOAD names, whole and cut off in many places. */
#include <yaml.h>

static void copy_documents(const unsigned char *text, size_t size, int style)
{
	static unsigned char copy[1 << 18];
	size_t written;
	yaml_parser_t parser;
	yaml_emitter_t emitter;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, text, size);
	yaml_emitter_initialize(&emitter);
	yaml_emitter_set_output_string(&emitter, copy, sizeof(copy), &written);
	yaml_emitter_set_canonical(&emitter, style == 1);
	yaml_emitter_set_unicode(&emitter, style == 2);
	yaml_emitter_set_width(&emitter, 20 + 30 * style);
	yaml_emitter_set_encoding(&emitter,
				  style == 3 ? YAML_UTF16LE_ENCODING : YAML_UTF8_ENCODING);
	for (yaml_document_t document; yaml_parser_load(&parser, &document);) {
		int is_last = !yaml_document_get_root_node(&document);
		if (!yaml_emitter_dump(&emitter, &document) || is_last)
			break;
	}
	yaml_emitter_delete(&emitter);
	yaml_parser_delete(&parser);
}

int main(void)
{
	static unsigned char text[1 << 16];
	FILE *file = fopen(WORKLOAD, "r");
	if (!file)
		return 1;
	size_t size = fread(text, 1, sizeof(text), file);
	for (int style = 0; style < 4; style++)
		copy_documents(text, size, style);
	for (size_t cut = 1; cut < size; cut += 23) {
		copy_documents(text, cut, (int)(cut % 4));
		copy_documents(text + cut, size - cut, 0);
	}
	return 0;
}
