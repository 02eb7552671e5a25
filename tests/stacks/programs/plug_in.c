/* The tests compile this in several ways, with NAME defined. */
static inline __attribute__((always_inline)) void inside(void (*call_back)(void)) {
    call_back();
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void NAME(void (*call_back)(void)) {
    volatile char bytes[ROOM];
    bytes[0] = 0;
    inside(call_back);
    bytes[1] = bytes[0];
}

void enter(void (*call_back)(void)) {
    NAME(call_back);
    __asm__ __volatile__("");
}
