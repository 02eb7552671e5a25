/* Three quarters of its time are in code that is inlined into `heavy`. */
#include "spin.h"

#ifdef RUST_NAMES
static void heavy(void) __asm__(
    "_ZN53_$LT$game..World$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE");
static void light(void) __asm__("_RINvNtCs1234_4game7physics4stepdEB4_");
#endif

__attribute__((noinline)) static void heavy(void) {
    churn(600000); /* the hot line */
}

__attribute__((noinline)) static void light(void) {
    churn(200001);
}

int main(void) {
    FOR_MS(300) {
        heavy();
        light();
    }
    return 0;
}
