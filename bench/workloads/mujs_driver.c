/* Runs the script that WORKLOAD names in MuJS, part by part: some need objects that it lacks. */
#include <mujs.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	FILE *script = fopen(WORKLOAD, "r");
	if (!script)
		return 1;
	js_State *state = js_newstate(NULL, NULL, 0);
	static char part[1 << 16];
	for (char line[1024]; fgets(line, sizeof(line), script);) {
		strncat(part, line, sizeof(part) - strlen(part) - 1);
		if (line[0] != ' ' && !strstr(line, "{\n")) {
			js_dostring(state, part);
			part[0] = '\0';
		}
	}
	js_gc(state, 0);
	js_freestate(state);
	return 0;
}
