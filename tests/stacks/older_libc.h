/* With -include, this hides _dl_find_object, which came with glibc 2.35. */
#include <dlfcn.h>
#undef DLFO_STRUCT_HAS_EH_DBASE
