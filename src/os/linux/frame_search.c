/* Finding the frame of a function that keeps a frame pointer, when that register is not known.
 *
 * So it is with a blocked thread, unless libc has saved the register on the way. The stack cannot
 * just be searched for a return address, since the function's variables hold those of earlier
 * calls. So the search starts past the room that its prologue makes. There any address that follows
 * a call will do, and further up, as after alloca, only that of a call to this very function. */
#include "../../base/atomic.h"
#include "unwind.h"

#ifdef __x86_64__

enum {
    FRAME_PROLOGUE_BYTES = 192,
    FRAME_PROBE_BYTES = 4096, /* a large frame is made a page at a time */
    FRAME_PUSHED_BYTES = 64,  /* at most: the callee-saved registers, padding and an argument */
    FRAME_CALL_BYTES = 7,
    FRAME_CACHE_BITS = 10
};

#define FRAME_NOTHING UINT64_MAX
#define FRAME_INDIRECT_CALL (UINT64_MAX - 1)

/* Reading code takes system calls. Entries are checked as those of unwind_cache are. */
static struct { uint64_t check, fact; } frame_cache[1 << FRAME_CACHE_BITS];

typedef struct frame_code {
    lp_os_table_finder *find;
    lp_os_code_reader *read;
    void *context;
} frame_code;

static int64_t frame_signed_at(const uint8_t *bytes, unsigned width) {
    lp_input input = lp_input_of(bytes, width);
    return lp_cfi_signed(&input, width);
}

/* How far the instruction at `at` lowers the stack pointer, or 0. */
static int64_t frame_room_made_by(const uint8_t *at) {
    if (memcmp(at, "\x48\x83\xec", 3) == 0) /* sub $imm8, %rsp */
        return frame_signed_at(at + 3, 1);
    if (memcmp(at, "\x48\x81\xec", 3) == 0) /* sub $imm32, %rsp */
        return frame_signed_at(at + 3, 4);
    return memcmp(at, "\x48\x83\xc4\x80", 4) == 0 ? 128 : 0; /* add $-128, %rsp */
}

/* For the function that `address` is in. */
static uint64_t frame_room_of_prologue(const frame_code *code, const lp_os_unwind_table *table,
                                       uint64_t address, uint64_t bias) {
    uint8_t bytes[FRAME_PROLOGUE_BYTES + 8] = {0};
    uint64_t start, size;
    if (!lp_os_function_at(table, address, &start, &size))
        return FRAME_NOTHING;
    size = LP_MIN(address - start, (uint64_t)FRAME_PROLOGUE_BYTES);
    const uint8_t *const end = bytes + size, *at = bytes;
    if (!code->read(code->context, start + bias, bytes, (size_t)size))
        return FRAME_NOTHING;
    while (at < end && memcmp(at, "\x48\x89\xe5", 3) != 0) /* mov %rsp, %rbp */
        at++;
    if (at == end)
        return FRAME_NOTHING;
    int64_t room = 0;
    for (; at < end; at++) {
        /* lea -disp32(%rsp), %r11 says where a loop of probes ends, whose own step follows. */
        if (memcmp(at, "\x4c\x8d\x9c\x24", 4) == 0)
            room -= frame_signed_at(at + 4, 4) + FRAME_PROBE_BYTES;
        const int64_t more = frame_room_made_by(at);
        room += more;
        if (more && more != FRAME_PROBE_BYTES)
            break;
    }
    /* A single word may be the padding of some other call's arguments. */
    return room > 8 ? (uint64_t)room : 0;
}

/* What the call that ends with the byte at `address` leads to, as linked. */
static uint64_t frame_target_of_call(const frame_code *code, const lp_os_unwind_table *table,
                                     uint64_t address, uint64_t bias) {
    uint8_t bytes[FRAME_CALL_BYTES];
    const uint8_t *const end = bytes + sizeof bytes;
    uint64_t start, size;
    if (!lp_os_function_at(table, address, &start, &size) ||
        !code->read(code->context, address + bias + 1 - sizeof bytes, bytes, sizeof bytes))
        return FRAME_NOTHING;
    if (end[-5] == 0xe8)
        return address + 1 + (uint64_t)frame_signed_at(end - 4, 4);
    for (const uint8_t *at = bytes; at + 2 <= end; at++) {
        /* 0xff /2. The rest of the ModRM byte gives the length. */
        const unsigned mode = at[1] >> 6, base = at[1] & 7;
        const int length = 2 + (mode != 3 && base == 4) +
                           (mode == 1                               ? 1
                            : mode == 2 || (mode == 0 && base == 5) ? 4
                                                                    : 0);
        if (at[0] == 0xff && (at[1] & 0x38) == 0x10 && at + length == end)
            return FRAME_INDIRECT_CALL;
    }
    return FRAME_NOTHING;
}

/* One of the two above. */
static uint64_t frame_fact(const frame_code *code, bool is_of_call, uint64_t address,
                           uint64_t *bias) {
    const lp_os_unwind_table *table = code->find(code->context, address, bias);
    if (!table)
        return FRAME_NOTHING;
    address -= *bias;
    const uint64_t key = (table->key + 2 * address + is_of_call) * 0x9e3779b97f4a7c15u;
    const size_t place = (size_t)(key >> (64 - FRAME_CACHE_BITS));
    uint64_t fact = LP_PEEK(&frame_cache[place].fact);
    if ((LP_PEEK(&frame_cache[place].check) ^ fact) == key)
        return fact;
    fact =
        (is_of_call ? frame_target_of_call : frame_room_of_prologue)(code, table, address, *bias);
    LP_POKE(&frame_cache[place].fact, fact);
    LP_POKE(&frame_cache[place].check, key ^ fact);
    return fact;
}

bool lp_search_for_frame(lp_unwinding *unwinding, lp_os_table_finder *find, lp_os_code_reader *read,
                         void *context) {
    const frame_code code = {find, read, context};
    lp_thread_copy *thread = &unwinding->thread;
    const uint64_t address = lp_unwinding_address(unwinding);
    uint64_t bias = 0, callers_bias = 0, start, size, word;
    const uint64_t room = frame_fact(&code, false, address, &bias);
    if (room == FRAME_NOTHING ||
        !lp_os_function_at(find(context, address, &bias), address - bias, &start, &size))
        return false;
    /* A frame is the caller's frame pointer and the return address, aligned to their size. */
    const uint64_t first = (thread->registers[LP_STACK_POINTER] + room + 15) / 16 * 16;
    for (uint64_t frame = first, offset = first - unwinding->stack_address;
         offset < thread->stack_size && thread->stack_size - offset >= 16;
         frame += 16, offset += 16) {
        memcpy(&word, (const uint8_t *)thread->stack + offset + 8, sizeof word);
        const uint64_t target = frame_fact(&code, true, word - 1, &callers_bias);
        if (target != FRAME_NOTHING &&
            (frame - first < FRAME_PUSHED_BYTES || target + callers_bias == start + bias)) {
            thread->registers[LP_FRAME_POINTER] = frame;
            thread->known |= (uint64_t)1 << LP_FRAME_POINTER;
            return true;
        }
    }
    return false;
}

#else

bool lp_search_for_frame(lp_unwinding *unwinding, lp_os_table_finder *find, lp_os_code_reader *read,
                         void *context) {
    (void)unwinding, (void)find, (void)read, (void)context;
    return false;
}

#endif
