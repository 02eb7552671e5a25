/* C++ names as people write them. */
#ifndef LAPSE_STORE_DEMANGLE_H
#define LAPSE_STORE_DEMANGLE_H

/* From malloc; null if the name is not a mangled one. */
char *lp_demangle(const char *name);

#endif
