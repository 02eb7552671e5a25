/* LP_DEFINE_SELF(initial) defines what lapse/detail/self.h declares. */
#ifndef LAPSE_OS_THREAD_LOCAL_H
#define LAPSE_OS_THREAD_LOCAL_H

#ifdef _WIN32

/* The C runtime defines these. The linker joins all .tls$ sections into the template that the
 * loader copies for each thread. */
LAPSE_C_LINKAGE unsigned long _tls_index;
LAPSE_C_LINKAGE char *_tls_start;

#define LP_DEFINE_SELF(initial)                                                                    \
    __attribute__((section(".tls$LAPSE"))) static lapse_detail_thread *self_in_template = initial; \
    const lapse_detail_tls_place lapse_detail_tls = {&_tls_index, &_tls_start, &self_in_template}

#else

#define LP_DEFINE_SELF(initial)                                                                  \
    __thread lapse_detail_thread *lapse_detail_self __attribute__((tls_model("initial-exec"))) = \
        initial

#endif

#endif
