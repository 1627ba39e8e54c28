/* Built as a library, and with -DPROGRAM as a program that holds the live copy of `level`. */
#ifdef PROGRAM
extern int level;
int report(void);

int main(void)
{
	level = 2;
	return report();
}
#else
int level = 1;

int report(void)
{
	return level;
}
#endif
