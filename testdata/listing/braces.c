/* Functions whose ends are hard to find. FIRST and LAST mark the lines that -L must give. */
volatile int sink;

int comments(int n) /* FIRST comments { */
{
	/* } */
	sink = n; // } \
	} this line still belongs to the comment
	return n /* } */ + 1;
	/* Nothing below has code. */

} /* LAST comments */

int literals(int n) /* FIRST literals */
{
	const char *text = "}\"} /* \\";
	const char *joined = "} \
}";
	sink = '}' + '\'' + '"';
	return text[n] + joined[n] + '}';

} /* LAST literals */

int branches(int n) /* FIRST branches */
{
#ifdef ABSENT
	if (n > 1) {
#elif defined(ALSO_ABSENT)
	if (n > 2) {
#else
	if (n > 3) {
#endif
		sink = n;
	}
#if 0
	Prose that isn't code }
#  if 1
	}
#  endif
#endif
#define CLOSE } \
	}
	return n;

} /* LAST branches */

#ifdef ABSENT
int two_heads(long n) {
#else
int two_heads(int n) { /* FIRST two_heads */
#endif
	return n + sink;

} /* LAST two_heads */

#ifndef ABSENT
int first_head(int n) { /* FIRST first_head */
#else
int first_head(long n) {
#endif
	return n - sink;

} /* LAST first_head */

int two_tails(int n) /* FIRST two_tails */
{
#ifdef ABSENT
	return n;
}
#else
	return n * sink;

} /* LAST two_tails */
#endif

int
old_style(n, callback) /* FIRST old_style */
	int n;
	int (*callback)(int);
{
	return callback(n) + 1;

} /* LAST old_style */

struct pair { int a, b; } make_pair(int n) /* FIRST make_pair */
{
	return (struct pair){n, sink};

} /* LAST make_pair */

int (*choose(int n))(int) /* FIRST choose */
{
	return n ? comments : literals;

} /* LAST choose */

int (bracketed)(int n) /* FIRST bracketed */
{
	return n ^ sink;

} /* LAST bracketed */

int one_line(void) { return sink + 7; } int neighbour(void) { /* FIRST one_line LAST one_line FIRST neighbour */
	return sink + 8;

} /* LAST neighbour */

#define EACH(i, n) for (int i = 0; i < (n); i++) {

int hidden_brace(int n) /* FIRST hidden_brace */
{
	EACH(i, n)
		sink = i;
	}
	return sink;

} /* LAST hidden_brace */

#define GETTER(name, value) int get_##name(void) { return sink + (value); }
#define HANDLER(name, type, argument) \
	static int do_##name(type argument); \
	int on_##name(long raw) { return do_##name((type)raw); } \
	static int do_##name(type argument)
#define BARE int bare(void) { return sink + 11; }

GETTER(width, 9) /* FIRST get_width LAST get_width */

BARE /* FIRST bare LAST bare */

GETTER(height, /* FIRST get_height */
       10) /* LAST get_height */

HANDLER(read, /* FIRST on_read FIRST do_read */
	int, count)
{
	return count * sink;

} /* LAST on_read LAST do_read */

int main(int argc, char **argv) /* FIRST main */
{
	return old_style(argc, choose(argc)) + !argv;
} /* LAST main */
