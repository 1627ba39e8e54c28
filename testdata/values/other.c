/* What values.c only declares, or never mentions. */
struct hidden {
	char padding[12];
	int secret;
};

__attribute__((used)) int elsewhere = 77;
__attribute__((used)) short unmentioned = -88;

struct hidden *hidden_new(void)
{
	static struct hidden only = {.secret = 4242};
	return &only;
}
