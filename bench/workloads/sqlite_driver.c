/* Runs the statements in the file that WORKLOAD names, one to a line, on a temporary database. */
#include <sqlite3.h>
#include <stdio.h>

static int ignore_row(void *data, int count, char **values, char **names)
{
	(void)data, (void)count, (void)values, (void)names;
	return 0;
}

int main(void)
{
	enum {
		SEED = 42
	};
	sqlite3 *database;
	FILE *script = fopen(WORKLOAD, "r");
	if (!script || sqlite3_open("", &database) != SQLITE_OK)
		return 1;
	sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, SEED, NULL);
	char line[1024];
	while (fgets(line, sizeof(line), script))
		if (sqlite3_exec(database, line, ignore_row, NULL, NULL) != SQLITE_OK)
			puts(sqlite3_errmsg(database));
	return sqlite3_close(database);
}
