/* All of libdwfind. libdwfind(3) has the rules for errors, ownership, threads and versions. */
#ifndef DWFIND_DWFIND_H
#define DWFIND_DWFIND_H

#include <dwfind/address.h>
#include <dwfind/cfi.h>
#include <dwfind/check.h>
#include <dwfind/context.h>
#include <dwfind/die.h>
#include <dwfind/error.h>
#include <dwfind/functions.h>
#include <dwfind/listing.h>
#include <dwfind/logs.h>
#include <dwfind/markers.h>
#include <dwfind/path.h>
#include <dwfind/probe.h>
#include <dwfind/records.h>
#include <dwfind/remedy.h>
#include <dwfind/shown.h>
#include <dwfind/sites.h>
#include <dwfind/stack.h>
#include <dwfind/target.h>
#include <dwfind/trace.h>
#include <dwfind/tracefs.h>
#include <dwfind/unwind.h>
#include <dwfind/values.h>
#include <dwfind/variables.h>
#include <dwfind/why.h>

#endif
