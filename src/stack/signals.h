/* What ended a process, in words. All the machines that dwfind knows number signals alike. */
#ifndef STACK_SIGNALS_H
#define STACK_SIGNALS_H

#include "arch/arch.h"
#include "base/cursor.h"

#include <dwfind/stack.h>

/* `info` is a siginfo_t, and may be empty. */
struct dwfind_signal signal_describe(const struct arch *arch, int number, struct bytes info);

#endif
