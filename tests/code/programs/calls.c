/* Calls into libc. Taking a function's address moves its stub to another section. */
#include <stdlib.h>

int main(void) {
#ifdef TAKES_ADDRESS
    long (*volatile kept)(void) = random;
#endif
    srandom(!getenv("A"));
    return random() == 1;
}
