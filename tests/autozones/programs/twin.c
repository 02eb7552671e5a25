/* The tests compile this several times into one program, with CALLS defined. */
static void helper(void) {
    __asm__ __volatile__("");
}

__attribute__((constructor, no_instrument_function)) static void call_helper(void) {
    for (int i = 0; i < CALLS; i++)
        helper();
}

#if CALLS == 1
__attribute__((no_instrument_function)) int main(void) {
    return 0;
}
#endif
