/* Lapse: include this to instrument a C99 or C++11 program.
 *
 * Nothing needs initialising, and every call may be made from any thread, before main and in
 * destructors. Strings are copied during the call. Mistakes become warnings in the trace.
 *
 * Without LAPSE_ENABLE everything compiles to nothing: arguments are not evaluated, calls that
 * report success fail, and all other results are zero. */
#ifndef LAPSE_LAPSE_H
#define LAPSE_LAPSE_H

#include "control.h"
#include "events.h"
#include "locks.h"
#include "stacks.h"
#include "zones.h"

#endif
