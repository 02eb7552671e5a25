/* What can be told of a program before it is started. */
#ifndef LAPSE_OS_TOOLS_EXECUTABLES_H
#define LAPSE_OS_TOOLS_EXECUTABLES_H

typedef enum lp_preloading {
    LP_TAKES_PRELOADS, /* or it cannot be told */
    LP_IS_STATIC,
    LP_IS_PRIVILEGED /* setuid, setgid or with capabilities, and so gains something */
} lp_preloading;

/* The name is looked for as a shell would. For a script it is about the interpreter. */
lp_preloading lp_os_preloading_of(const char *program);

#endif
