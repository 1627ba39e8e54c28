/* Names, depths and counts that are past what tracefs takes. */
struct link {
	struct link *n;
	char far[1000000];
	struct link *f;
};

#define TEN(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define FIFTY(p) TEN(p##0), TEN(p##1), TEN(p##2), TEN(p##3), TEN(p##4)

int crowded(void)
{
	int FIFTY(a), FIFTY(b), FIFTY(c);
	return 0;
}

int named(struct link *link, int common_pid, int a_parameter_whose_name_is_too_long_1,
	  int a_parameter_whose_name_is_too_long_2)
{
	return link->far[common_pid + a_parameter_whose_name_is_too_long_1 +
			 a_parameter_whose_name_is_too_long_2];
}

void a_function_whose_name_is_longer_than_the_sixty_three_characters_allowed(void)
{
}

int main(void)
{
	return 0;
}
