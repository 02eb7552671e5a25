/* The same workload through a C++ compiler. */
#include "workload.c"
