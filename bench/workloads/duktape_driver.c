/* Runs the script that WORKLOAD names in Duktape, a JavaScript interpreter. */
#include <duktape.h>

int main(void)
{
	static char source[1 << 16];
	FILE *script = fopen(WORKLOAD, "r");
	if (!script || fread(source, 1, sizeof(source) - 1, script) == 0)
		return 1;
	duk_context *context = duk_create_heap_default();
	int failed = duk_peval_string(context, source);
	if (failed)
		fprintf(stderr, "%s\n", duk_safe_to_stacktrace(context, -1));
	duk_destroy_heap(context);
	return failed;
}
