#include <dwfind/context.h>
#include <stdio.h>

int main(void)
{
	return puts(dwfind_version()) < 0;
}
