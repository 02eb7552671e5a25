/* C++ and Rust names as people write them. */
#ifndef LAPSE_STORE_DEMANGLE_H
#define LAPSE_STORE_DEMANGLE_H

/* From malloc; null if the name is not a mangled one of C++. */
char *lp_demangle(const char *name);
/* Also for both of Rust's schemes, whose time is not bounded for a name made to deceive. So it is
 * for the symbols of this machine's binaries, and not for what a trace says. */
char *lp_demangle_symbol(const char *name);

#endif
