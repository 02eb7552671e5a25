/* Built with different WORK names of one length, so that their functions have the same offsets. */
static __attribute__((noinline)) void WORK(void) {
    __asm__ __volatile__("");
}

__attribute__((visibility("default"))) void run_plugin(void) {
    WORK();
}
