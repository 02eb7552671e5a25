// Compile this with the program, or as a library of its own. It needs no flag but TRACY_ENABLE.
#include "../src/whole_library.c"
