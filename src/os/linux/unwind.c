#include "unwind.h"

#include "../../base/atomic.h"

enum {
    UNWIND_CACHE_BITS = 13,
    UNWIND_EXPRESSION_DEPTH = 8,
    UNWIND_LARGEST_GUESSED_FRAME = 1 << 20,
    UNWIND_ENTRY_BYTES = 128, /* of the loader's first function, which has no table */
    UNWIND_STEPS_THAT_PROVE = 4,
    /* A packed row has the CFA's register, a slot for each followed register, and the CFA's offset.
     * A slot is how many words below the CFA the register is saved, or 0 if it is unchanged. */
    UNWIND_REGISTER_BITS = 6,
    UNWIND_SLOT_BITS = 10,
    UNWIND_UNKNOWN_SLOT = (1 << UNWIND_SLOT_BITS) - 1,
    UNWIND_OFFSET_SHIFT = UNWIND_REGISTER_BITS + LP_FOLLOWED_REGISTERS * UNWIND_SLOT_BITS
};

/* The operations that compilers and libc use in call frame information, named as DW_OP_*. */
enum {
    UNWIND_DEREF = 0x06,
    UNWIND_CONST1U = 0x08,
    UNWIND_CONST8S = 0x0f,
    UNWIND_CONSTU = 0x10,
    UNWIND_CONSTS = 0x11,
    UNWIND_DROP = 0x13,
    UNWIND_AND = 0x1a,
    UNWIND_MINUS = 0x1c,
    UNWIND_MUL = 0x1e,
    UNWIND_PLUS = 0x22,
    UNWIND_PLUS_UCONST = 0x23,
    UNWIND_SHL = 0x24,
    UNWIND_GE = 0x2a,
    UNWIND_LIT0 = 0x30,
    UNWIND_BREG0 = 0x70
};

/* `check` is the key combined with the row, so halves from two different writers match nothing. */
static struct { uint64_t check, row; } unwind_cache[1 << UNWIND_CACHE_BITS];

static bool unwind_register(const lp_unwinding *unwinding, uint64_t number, uint64_t *value) {
    if (number >= LP_REGISTERS || !(unwinding->thread.known >> number & 1))
        return false;
    *value = unwinding->thread.registers[number];
    return true;
}

/* A wrong step may land among a sanitizer's guards, which does no harm. */
__attribute__((no_sanitize("address", "thread"))) static inline uint64_t
unwind_word(uintptr_t place) {
    typedef uint64_t any_word __attribute__((may_alias, aligned(1)));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers have checked the place */
    return *(const any_word *)place;
}

static inline bool unwind_read(lp_unwinding *unwinding, uint64_t address, uint64_t *value) {
    const lp_thread_copy *thread = &unwinding->thread;
    if (address % 8 || ((address - unwinding->stack_address) / 8 >= thread->stack_size / 8 &&
                        !(unwinding->reach && unwinding->reach(unwinding, address))))
        return false;
    uintptr_t place = (uintptr_t)address;
    if (thread->stack)
        place += (uintptr_t)thread->stack - (uintptr_t)unwinding->stack_address;
    *value = unwind_word(place);
    return true;
}

/* False if the operation is not one that pushes a value, or if that is not known. */
static bool unwind_operand(const lp_unwinding *unwinding, unsigned operation, lp_input *code,
                           uint64_t *value) {
    if (operation >= UNWIND_CONST1U && operation <= UNWIND_CONST8S) {
        unsigned width = 1u << (operation - UNWIND_CONST1U) / 2;
        *value =
            operation % 2 ? (uint64_t)lp_cfi_signed(code, width) : lp_get_unsigned(code, width);
    } else if (operation == UNWIND_CONSTU || operation == UNWIND_CONSTS) {
        *value = operation % 2 ? (uint64_t)lp_cfi_signed_leb(code) : lp_get_varint(code);
    } else if (operation - UNWIND_LIT0 < 32) {
        *value = operation - UNWIND_LIT0;
    } else if (operation - UNWIND_BREG0 < 32 &&
               unwind_register(unwinding, operation - UNWIND_BREG0, value)) {
        *value += (uint64_t)lp_cfi_signed_leb(code);
    } else {
        return false;
    }
    return true;
}

static bool unwind_combine(unsigned operation, uint64_t *left, uint64_t right) {
    switch (operation) {
    case UNWIND_AND:
        *left &= right;
        return true;
    case UNWIND_MINUS:
        *left -= right;
        return true;
    case UNWIND_MUL:
        *left *= right;
        return true;
    case UNWIND_PLUS:
        *left += right;
        return true;
    case UNWIND_SHL:
        *left <<= right % 64;
        return true;
    case UNWIND_GE:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return operation == UNWIND_DROP;
    }
}

/* The expression starts with `*value` on its stack, and leaves its result there. */
static bool unwind_evaluate(lp_unwinding *unwinding, const lp_cfi_rule *rule, uint64_t *value) {
    uint64_t stack[UNWIND_EXPRESSION_DEPTH + 1] = {0, *value}, *top = stack + 1, operand;
    lp_input code = lp_input_of(rule->expression, rule->number);
    while (code.left) {
        unsigned operation = (unsigned)lp_get_unsigned(&code, 1);
        if (operation == UNWIND_DEREF) {
            if (!unwind_read(unwinding, *top, top))
                return false;
        } else if (operation == UNWIND_PLUS_UCONST) {
            *top += lp_get_varint(&code);
        } else if (top < stack + UNWIND_EXPRESSION_DEPTH &&
                   unwind_operand(unwinding, operation, &code, &operand)) {
            *++top = operand;
        } else if (top > stack && unwind_combine(operation, top - 1, *top)) {
            top--;
        } else {
            return false;
        }
    }
    *value = *top;
    return !code.failed;
}

/* An epilogue pops a register without saying so, and a copy lacks what is below the stack pointer.
 */
static inline bool unwind_saved(lp_unwinding *unwinding, unsigned place, uint64_t address,
                                uint64_t *value) {
    return unwind_read(unwinding, address, value) ||
           (place && address < unwinding->thread.registers[LP_STACK_POINTER] &&
            unwind_register(unwinding, lp_followed_register(place), value));
}

static bool unwind_follow_rule(lp_unwinding *unwinding, const lp_cfi_rule *rule, unsigned place,
                               uint64_t cfa, uint64_t *value) {
    *value = cfa + (uint64_t)rule->offset;
    switch (rule->way) {
    case LP_CFI_UNCHANGED:
        return unwind_register(unwinding, lp_followed_register(place), value);
    case LP_CFI_AT_OFFSET:
        return unwind_saved(unwinding, place, *value, value);
    case LP_CFI_IS_OFFSET:
        return true;
    case LP_CFI_IS_REGISTER:
        if (!unwind_register(unwinding, rule->number, value))
            return false;
        *value += (uint64_t)rule->offset;
        return true;
    case LP_CFI_AT_EXPRESSION:
        return unwind_evaluate(unwinding, rule, value) && unwind_read(unwinding, *value, value);
    case LP_CFI_IS_EXPRESSION:
        return unwind_evaluate(unwinding, rule, value);
    default:
        return false;
    }
}

static inline uint64_t unwind_without_signature(uint64_t return_address) {
#ifdef __aarch64__
    return_address &= ((uint64_t)1 << 48) - 1;
#endif
    return return_address;
}

/* `found` has a bit for each of the values that is known. */
static inline bool unwind_enter_caller(lp_unwinding *unwinding, uint64_t cfa,
                                       const uint64_t values[LP_FOLLOWED_REGISTERS], unsigned found,
                                       bool is_signal_frame) {
    lp_thread_copy *thread = &unwinding->thread;
    /* A handler may have a stack of its own. Any other caller's frame lies higher, but for that of
     * an interrupted leaf whose return address is in a register. */
    if (!(found & 1) || !(is_signal_frame || cfa > thread->registers[LP_STACK_POINTER] -
                                                       (uint64_t)unwinding->is_interrupted))
        return false;
    thread->pc = unwind_without_signature(values[0]);
    thread->registers[LP_STACK_POINTER] = cfa;
    thread->known = (uint64_t)1 << LP_STACK_POINTER;
    for (unsigned place = 1; place < LP_FOLLOWED_REGISTERS; place++) {
        thread->registers[lp_followed_register(place)] = values[place];
        thread->known |= (uint64_t)(found >> place & 1) << lp_followed_register(place);
    }
    unwinding->is_interrupted = is_signal_frame;
    /* That is how libraries of coroutines end their stacks. */
    unwinding->is_whole = !thread->pc && !unwinding->was_guessed;
    return thread->pc != 0;
}

static bool unwind_by_row(lp_unwinding *unwinding, const lp_cfi_row *row) {
    uint64_t cfa, values[LP_FOLLOWED_REGISTERS];
    unsigned found = 0;
    unwinding->is_whole = row->rules[0].way == LP_CFI_UNKNOWN;
#ifdef __x86_64__
    /* The rule for a stub of the procedure linkage table reads the pc under this number. */
    unwinding->thread.registers[LP_RETURN_ADDRESS] = unwinding->thread.pc;
    unwinding->thread.known |= (uint64_t)1 << LP_RETURN_ADDRESS;
    if (row->rules[0].way == LP_CFI_UNCHANGED)
        return false;
#endif
    if (row->cfa.way == LP_CFI_UNCHANGED || !unwind_follow_rule(unwinding, &row->cfa, 0, 0, &cfa))
        return false;
    for (unsigned place = 0; place < LP_FOLLOWED_REGISTERS; place++)
        found |=
            (unsigned)unwind_follow_rule(unwinding, &row->rules[place], place, cfa, &values[place])
            << place;
    return unwind_enter_caller(unwinding, cfa, values, found, row->is_signal_frame);
}

/* 0 if the row does not fit. */
static uint64_t unwind_pack(const lp_cfi_row *row) {
    uint64_t packed = (uint64_t)row->cfa.offset << UNWIND_OFFSET_SHIFT | row->cfa.number;
    if (row->is_signal_frame || row->cfa.way != LP_CFI_IS_REGISTER ||
        row->cfa.number >= LP_REGISTERS || (uint64_t)row->cfa.offset >> (64 - UNWIND_OFFSET_SHIFT))
        return 0;
    for (unsigned place = 0; place < LP_FOLLOWED_REGISTERS; place++) {
        const lp_cfi_rule *rule = &row->rules[place];
        uint64_t slot = (0 - (uint64_t)rule->offset) / 8;
        if (rule->way == LP_CFI_UNCHANGED || rule->way == LP_CFI_UNKNOWN)
            slot = rule->way == LP_CFI_UNKNOWN ? UNWIND_UNKNOWN_SLOT : 0;
        else if (rule->way != LP_CFI_AT_OFFSET || rule->offset % 8 || !slot ||
                 slot >= UNWIND_UNKNOWN_SLOT)
            return 0;
        packed |= slot << (UNWIND_REGISTER_BITS + place * UNWIND_SLOT_BITS);
    }
    return packed;
}

static inline uint64_t unwind_slot(uint64_t row, unsigned place) {
    return row >> (UNWIND_REGISTER_BITS + place * UNWIND_SLOT_BITS) & UNWIND_UNKNOWN_SLOT;
}

static inline bool unwind_by_packed_row(lp_unwinding *unwinding, uint64_t row) {
    uint64_t cfa, values[LP_FOLLOWED_REGISTERS] = {0, 0, 0};
    unsigned found = 0;
    unwinding->is_whole = (~row >> UNWIND_REGISTER_BITS & UNWIND_UNKNOWN_SLOT) == 0;
    if (!unwind_register(unwinding, row % (1u << UNWIND_REGISTER_BITS), &cfa))
        return false;
    cfa += row >> UNWIND_OFFSET_SHIFT;
    LP_UNROLL
    for (unsigned place = 0; place < LP_FOLLOWED_REGISTERS; place++) {
        uint64_t slot = unwind_slot(row, place);
        if (slot == 0 ? unwind_register(unwinding, lp_followed_register(place), &values[place])
                      : slot != UNWIND_UNKNOWN_SLOT &&
                            unwind_saved(unwinding, place, cfa - 8 * slot, &values[place]))
            found |= 1u << place;
    }
    return unwind_enter_caller(unwinding, cfa, values, found, false);
}

/* The frame pointer points at the caller's, which the return address follows, and a null one ends
 * the chain. Outside such a chain the register may hold anything. */
static bool unwind_by_frame_pointer(lp_unwinding *unwinding) {
    uint64_t record, values[LP_FOLLOWED_REGISTERS] = {0, 0, 0};
    if (!unwind_register(unwinding, LP_FRAME_POINTER, &record))
        return false;
    unwinding->is_whole = unwinding->was_guessed && !record;
    unwinding->is_guessing = unwinding->was_guessed = true;
    return record - unwinding->thread.registers[LP_STACK_POINTER] < UNWIND_LARGEST_GUESSED_FRAME &&
           unwind_read(unwinding, record, &values[1]) &&
           unwind_read(unwinding, record + 8, &values[0]) &&
           unwind_enter_caller(unwinding, record + 16, values, 3, false);
}

static bool unwind_is_at_entry(const lp_os_unwind_table *table, uint64_t address) {
    return table->entry && address - table->entry < UNWIND_ENTRY_BYTES;
}

bool lp_os_is_outermost(const lp_os_unwind_table *table, uint64_t address) {
    lp_cfi_row row;
    return lp_cfi_find_row(table, address, &row) ? row.rules[0].way == LP_CFI_UNKNOWN
                                                 : unwind_is_at_entry(table, address);
}

bool lp_unwind_call(lp_unwinding *unwinding) {
    uint64_t row = LP_STACK_POINTER;
#ifdef __x86_64__
    row |= (uint64_t)8 << UNWIND_OFFSET_SHIFT | 1 << UNWIND_REGISTER_BITS;
#endif
    return unwind_by_packed_row(unwinding, row);
}

static inline uint64_t unwind_key(const lp_os_unwind_table *table, uint64_t address) {
    return (table->key + address) * 0x9e3779b97f4a7c15u;
}

bool lp_unwind_step(lp_unwinding *unwinding, const lp_os_unwind_table *table, uint64_t bias) {
    if (!table)
        return unwind_by_frame_pointer(unwinding);
    uint64_t address = lp_unwinding_address(unwinding) - bias;
    uint64_t key = unwind_key(table, address);
    size_t place = (size_t)(key >> (64 - UNWIND_CACHE_BITS));
    uint64_t packed = LP_PEEK(&unwind_cache[place].row);
    if (LP_RARELY((LP_PEEK(&unwind_cache[place].check) ^ packed) != key)) {
        lp_cfi_row row;
        if (!lp_cfi_find_row(table, address, &row)) {
            unwinding->is_whole = unwind_is_at_entry(table, address);
            return !unwinding->is_whole && unwind_by_frame_pointer(unwinding);
        }
        unwinding->was_guessed = false;
        packed = unwind_pack(&row);
        if (!packed)
            return unwind_by_row(unwinding, &row);
        LP_POKE(&unwind_cache[place].row, packed);
        LP_POKE(&unwind_cache[place].check, key ^ packed);
    }
    unwinding->was_guessed = false;
    return unwind_by_packed_row(unwinding, packed);
}

/* This is lp_unwind_step with all of its state in registers, which takes a third of the time. An
 * unknown slot lies further from the CFA than a page is long, so it ends the run too. */
bool lp_unwind_within(lp_unwinding *unwinding, const lp_os_unwind_table *table, uint64_t bias,
                      uint64_t start, uint64_t size, lp_os_frame_visitor *visit, void *context) {
    const uint64_t needed = (uint64_t)1 << LP_FRAME_POINTER | (uint64_t)1 << LP_BASE_POINTER;
    lp_thread_copy *thread = &unwinding->thread;
    if (unwinding->is_interrupted || unwinding->was_guessed || (~thread->known & needed) ||
        thread->stack_size >= 8 * UNWIND_UNKNOWN_SLOT)
        return true;
    uint64_t pc = thread->pc, top = thread->registers[LP_STACK_POINTER];
    uint64_t frame_pointer = thread->registers[LP_FRAME_POINTER];
    uint64_t base_pointer = thread->registers[LP_BASE_POINTER];
    lp_os_frame frame = {0, (uintptr_t)bias, table->key};
    for (;;) {
        const uint64_t key = unwind_key(table, pc - 1 - bias);
        const size_t place = (size_t)(key >> (64 - UNWIND_CACHE_BITS));
        const uint64_t row = LP_PEEK(&unwind_cache[place].row);
        const uint64_t from = row % (1u << UNWIND_REGISTER_BITS);
        const uint64_t cfa =
            (from == LP_STACK_POINTER ? top : frame_pointer) + (row >> UNWIND_OFFSET_SHIFT);
        const uint64_t slots[] = {unwind_slot(row, 0), unwind_slot(row, 1), unwind_slot(row, 2)};
        const uint64_t room = cfa - unwinding->stack_address;
        if ((LP_PEEK(&unwind_cache[place].check) ^ row) != key || !slots[0] ||
            (from != LP_STACK_POINTER && from != LP_FRAME_POINTER) || cfa <= top || cfa % 8 ||
            room > thread->stack_size || 8 * (slots[0] | slots[1] | slots[2]) > room)
            break;
        const uint64_t caller = unwind_without_signature(unwind_word(cfa - 8 * slots[0]));
        if (caller - 1 - start >= size)
            break;
        pc = caller;
        top = cfa;
        frame_pointer = slots[1] ? unwind_word(cfa - 8 * slots[1]) : frame_pointer;
        base_pointer = slots[2] ? unwind_word(cfa - 8 * slots[2]) : base_pointer;
        frame.address = (uintptr_t)pc - 1;
        if (!visit(context, &frame))
            return false;
    }
    thread->pc = pc;
    thread->registers[LP_STACK_POINTER] = top;
    thread->registers[LP_FRAME_POINTER] = frame_pointer;
    thread->registers[LP_BASE_POINTER] = base_pointer;
    return true;
}

const lp_os_unwind_table *lp_os_trampoline_table(void) {
    static const lp_os_unwind_table empty = {NULL, 0, 0, 0, 0, 0};
    return &empty;
}

/* Only some keep a frame pointer. One that was interrupted may not have made its room yet. */
static bool unwind_by_trampoline(lp_unwinding *unwinding) {
    uint64_t record;
    if (unwind_register(unwinding, LP_FRAME_POINTER, &record) &&
        record == unwinding->thread.registers[LP_STACK_POINTER])
        return unwind_by_frame_pointer(unwinding);
    unwinding->is_whole = false;
    return !unwinding->is_interrupted &&
           unwind_by_packed_row(unwinding, LP_STACK_POINTER | (uint64_t)16 << UNWIND_OFFSET_SHIFT |
                                               1 << UNWIND_REGISTER_BITS);
}

static bool unwind_by_finder(lp_unwinding *unwinding, lp_os_table_finder *find, void *context) {
    uint64_t bias = 0;
    const lp_os_unwind_table *table = find(context, lp_unwinding_address(unwinding), &bias);
    return table == lp_os_trampoline_table() ? unwind_by_trampoline(unwinding)
                                             : lp_unwind_step(unwinding, table, bias);
}

/* What is on top of the stack is taken for a return address if the tables lead on from there. */
bool lp_unwinding_is_in_stub(const lp_unwinding *unwinding, lp_os_table_finder *find,
                             void *context) {
    uint64_t bias = 0;
    const lp_os_unwind_table *table = find(context, unwinding->thread.pc, &bias);
    lp_cfi_row row;
    if (!table || lp_cfi_find_row(table, unwinding->thread.pc - bias, &row))
        return false;
    lp_unwinding trial = *unwinding;
    if (!lp_unwind_call(&trial))
        return false;
    for (unsigned step = 0; step < UNWIND_STEPS_THAT_PROVE; step++)
        if (!unwind_by_finder(&trial, find, context) || trial.was_guessed)
            return trial.is_whole && !trial.was_guessed;
    return true;
}

/* Code without a table is taken to. On ARM the CFA goes by the stack pointer all the same. */
static bool unwind_keeps_frame_pointer(uint64_t address, lp_os_table_finder *find, void *context) {
    uint64_t bias = 0;
    const lp_os_unwind_table *table = find(context, address, &bias);
    lp_cfi_row row;
    if (!table || !lp_cfi_find_row(table, address - bias, &row))
        return true;
#ifdef __x86_64__
    if (row.cfa.way != LP_CFI_IS_REGISTER || row.cfa.number != LP_FRAME_POINTER)
        return false;
#endif
    return row.rules[0].way == LP_CFI_AT_OFFSET && row.rules[1].way == LP_CFI_AT_OFFSET &&
           (uint64_t)row.rules[0].offset - (uint64_t)row.rules[1].offset == 8;
}

/* Where the chain leaves the copy, if the walk has stopped at that very frame; else its end. */
static size_t unwind_place_in_chain(lp_unwinding *stopped, const lp_thread_copy *thread) {
    uint64_t record = thread->registers[LP_FRAME_POINTER], wanted, unused;
    size_t place = 0;
    while (place < thread->chain_length && unwind_read(stopped, record + 8, &unused) &&
           unwind_read(stopped, record, &record))
        place++;
    return unwind_register(stopped, LP_FRAME_POINTER, &wanted) && wanted == record &&
                   record >= stopped->thread.registers[LP_STACK_POINTER]
               ? place
               : thread->chain_length;
}

/* Goes on beyond the copy, for as long as each function keeps a frame pointer. */
static size_t unwind_by_chain(lp_unwinding *stopped, const lp_thread_copy *thread,
                              lp_os_table_finder *find, void *context, uint64_t *addresses,
                              size_t most) {
    uint64_t address = lp_unwinding_address(stopped), bias = 0;
    size_t count = 0;
    for (size_t place = unwind_place_in_chain(stopped, thread);
         place < thread->chain_length && count < most && !stopped->is_whole &&
         unwind_keeps_frame_pointer(address, find, context);
         place++) {
        addresses[count++] = thread->chain[place];
        address = thread->chain[place] - 1;
        const lp_os_unwind_table *table = find(context, address, &bias);
        stopped->is_whole = table && lp_os_is_outermost(table, address - bias);
    }
    return count;
}

size_t lp_os_unwind_copy(const lp_thread_copy *thread, lp_os_table_finder *find,
                         lp_os_code_reader *read, void *context, uint64_t *addresses, size_t most) {
    lp_unwinding unwinding = {
        *thread, thread->registers[LP_STACK_POINTER], NULL, true, false, false, false};
    if (!thread->stack)
        unwinding.thread.stack_size = 0;
    size_t count = 0;
    for (bool goes_on = true; goes_on && count + 1 < most; count++) {
        addresses[count] = lp_unwinding_address(&unwinding) + (count > 0);
        if (read && !(unwinding.thread.known >> LP_FRAME_POINTER & 1) &&
            unwind_keeps_frame_pointer(lp_unwinding_address(&unwinding), find, context))
            lp_search_for_frame(&unwinding, find, read, context);
        goes_on = !count && lp_unwinding_is_in_stub(&unwinding, find, context)
                      ? lp_unwind_call(&unwinding)
                      : unwind_by_finder(&unwinding, find, context);
    }
    count +=
        unwind_by_chain(&unwinding, thread, find, context, addresses + count, most - 1 - count);
    if (!unwinding.is_whole)
        addresses[count++] = LP_CUT_RETURN_ADDRESS;
    return count;
}
