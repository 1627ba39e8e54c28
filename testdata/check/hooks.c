/*
 * Default hooks, as a kernel has them. GCC finds them identical and leaves the second a DIE with
 * no address and no parameters, and names.c takes its symbol: it looks just like a prototype.
 */
__attribute__((weak)) void on_start(void)
{
}

void on_stop(void)
{
}

__attribute__((weak)) void on_update(void)
{
}
