#include "cfi.h"
#include "../../base/allocation.h"

#include "../../base/search.h"

enum {
    CFI_REMEMBERED_ROWS = 4,
    CFI_FOUR_BYTES = 0x03,
    CFI_PC_RELATIVE = 0x10,
    CFI_INDEX_ENCODING = 0x3b /* four signed bytes from the start of the index */
};

/* The instructions, named as DW_CFA_*. The last three have an operand in their low six bits. */
enum {
    CFI_NOP,
    CFI_SET_LOC,
    CFI_ADVANCE_LOC1,
    CFI_ADVANCE_LOC2,
    CFI_ADVANCE_LOC4,
    CFI_OFFSET_EXTENDED,
    CFI_RESTORE_EXTENDED,
    CFI_UNDEFINED,
    CFI_SAME_VALUE,
    CFI_REGISTER,
    CFI_REMEMBER_STATE,
    CFI_RESTORE_STATE,
    CFI_DEF_CFA,
    CFI_DEF_CFA_REGISTER,
    CFI_DEF_CFA_OFFSET,
    CFI_DEF_CFA_EXPRESSION,
    CFI_EXPRESSION,
    CFI_OFFSET_EXTENDED_SF,
    CFI_DEF_CFA_SF,
    CFI_DEF_CFA_OFFSET_SF,
    CFI_VAL_OFFSET,
    CFI_VAL_OFFSET_SF,
    CFI_VAL_EXPRESSION,
    CFI_NEGATE_RA_STATE = 0x2d,
    CFI_GNU_ARGS_SIZE = 0x2e,
    CFI_ADVANCE_LOC = 0x40,
    CFI_OFFSET = 0x80,
    CFI_RESTORE = 0xc0
};

static int64_t cfi_extend_sign(uint64_t value, size_t bits) {
    uint64_t sign = bits && bits < 64 ? (uint64_t)1 << (bits - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

int64_t lp_cfi_signed(lp_input *input, unsigned width) {
    return cfi_extend_sign(lp_get_unsigned(input, width), 8 * (size_t)width);
}

int64_t lp_cfi_signed_leb(lp_input *input) {
    size_t left = input->left;
    uint64_t value = lp_get_varint(input);
    return cfi_extend_sign(value, 7 * (left - input->left));
}

static lp_input cfi_input_at(const lp_os_unwind_table *table, uint64_t address) {
    lp_input input = lp_input_of(table->bytes, table->size);
    lp_get_bytes(&input, address - table->address);
    return input;
}

static uint64_t cfi_address_of(const lp_os_unwind_table *table, const lp_input *input) {
    return table->address + (uint64_t)(input->at - table->bytes);
}

/* `encoding` is a DW_EH_PE_*: the form of the number, and what it is relative to. */
static uint64_t cfi_pointer(const lp_os_unwind_table *table, lp_input *input, unsigned encoding) {
    static const uint8_t widths[8] = {sizeof(void *), 0, 2, 4, 8, 0, 0, 0};
    uint64_t base = (encoding & 0x70) == CFI_PC_RELATIVE ? cfi_address_of(table, input) : 0;
    unsigned width = widths[encoding & 7];
    if (encoding & 8)
        return base + (uint64_t)(width ? lp_cfi_signed(input, width) : lp_cfi_signed_leb(input));
    return base + (width ? lp_get_unsigned(input, width) : lp_get_varint(input));
}

/* Reads the head of the index, and leaves `input` at its sorted pairs. Returns their count. */
static uint64_t cfi_open_index(const lp_os_unwind_table *table, lp_input *input, uint64_t *frames) {
    *input = cfi_input_at(table, table->index);
    lp_input head = lp_get_bytes(input, 4);
    *frames = 0;
    if (head.failed || head.at[0] != 1 || head.at[3] != CFI_INDEX_ENCODING)
        return 0;
    *frames = cfi_pointer(table, input, head.at[1]);
    return cfi_pointer(table, input, head.at[2]);
}

uint64_t lp_cfi_frames_address(const lp_os_unwind_table *table) {
    lp_input input;
    uint64_t frames;
    cfi_open_index(table, &input, &frames);
    return frames;
}

/* The index is pairs of offsets: where a function starts, and its description (FDE). */
static uint64_t cfi_index_entry(const lp_os_unwind_table *table, lp_input pairs, size_t entry) {
    return table->index + (uint64_t)(int32_t)lp_read_u32(pairs.at + 4 * entry);
}

/* The address of the last description that starts at or before `address`, or 0. */
static uint64_t cfi_search_index(const lp_os_unwind_table *table, uint64_t address) {
    lp_input pairs;
    uint64_t frames, count = cfi_open_index(table, &pairs, &frames);
    size_t after;
    LP_LOWER_BOUND(after, LP_MIN(count, pairs.left / 8),
                   cfi_index_entry(table, pairs, 2 * after) <= address);
    return after ? cfi_index_entry(table, pairs, 2 * after - 1) : 0;
}

static lp_input cfi_record_at(const lp_os_unwind_table *table, uint64_t address) {
    lp_input input = cfi_input_at(table, address);
    uint64_t size = lp_get_unsigned(&input, 4);
    return lp_get_bytes(&input, size == UINT32_MAX ? lp_get_unsigned(&input, 8) : size);
}

/* Runs the instructions of one function up to an address in it. */
typedef struct cfi_machine {
    const lp_os_unwind_table *table;
    uint64_t code_factor, data_factor;
    unsigned pointer_encoding;
    bool has_extra_data;
    uint64_t at, target;
    lp_cfi_row row, first_row, remembered[CFI_REMEMBERED_ROWS];
    unsigned remembered_count;
    lp_cfi_rule ignored;
} cfi_machine;

/* The letters say what the extra data holds. */
static void cfi_read_extra_data(cfi_machine *machine, lp_input letters, lp_input data) {
    while (letters.left) {
        uint64_t letter = lp_get_unsigned(&letters, 1);
        if (letter == 'R')
            machine->pointer_encoding = (unsigned)lp_get_unsigned(&data, 1);
        else if (letter == 'P')
            cfi_pointer(machine->table, &data, (unsigned)lp_get_unsigned(&data, 1));
        else if (letter == 'L')
            lp_get_unsigned(&data, 1);
        else if (letter == 'S')
            machine->row.is_signal_frame = true;
    }
}

/* Reads what several descriptions have in common (a CIE), and returns its instructions. */
static lp_input cfi_read_common(cfi_machine *machine, uint64_t address) {
    lp_input input = cfi_record_at(machine->table, address);
    bool is_common = lp_get_unsigned(&input, 4) == 0;
    uint64_t version = lp_get_unsigned(&input, 1);
    lp_input letters = lp_input_of(input.at, 0);
    while (lp_get_unsigned(&input, 1))
        letters.left++;
    machine->code_factor = lp_get_varint(&input);
    machine->data_factor = (uint64_t)lp_cfi_signed_leb(&input);
    uint64_t return_column = version == 1 ? lp_get_unsigned(&input, 1) : lp_get_varint(&input);
    machine->has_extra_data = letters.left > 0;
    if (!is_common || return_column != LP_RETURN_ADDRESS || (letters.left && *letters.at != 'z'))
        lp_input_fail(&input);
    else if (machine->has_extra_data)
        cfi_read_extra_data(machine, letters, lp_get_string(&input));
    return input;
}

static lp_cfi_rule *cfi_rule_of(cfi_machine *machine, lp_cfi_row *row, uint64_t number) {
    for (unsigned place = 0; place < LP_FOLLOWED_REGISTERS; place++)
        if (number == lp_followed_register(place))
            return &row->rules[place];
    return &machine->ignored;
}

static void cfi_set_rule(lp_cfi_rule *rule, lp_cfi_way way, uint32_t number, uint64_t offset) {
    rule->way = way;
    rule->number = number;
    rule->offset = (int64_t)offset;
}

static void cfi_set_expression(lp_cfi_rule *rule, lp_cfi_way way, lp_input *code) {
    lp_input expression = lp_get_string(code);
    cfi_set_rule(rule, way, (uint32_t)expression.left, 0);
    rule->expression = expression.at;
}

static uint64_t cfi_factored(const cfi_machine *machine, lp_input *code, bool is_signed) {
    return machine->data_factor *
           (is_signed ? (uint64_t)lp_cfi_signed_leb(code) : lp_get_varint(code));
}

static void cfi_change_register(cfi_machine *machine, unsigned instruction, uint64_t number,
                                lp_input *code) {
    lp_cfi_rule *rule = cfi_rule_of(machine, &machine->row, number);
    switch (instruction) {
    case CFI_OFFSET_EXTENDED:
    case CFI_OFFSET_EXTENDED_SF:
        cfi_set_rule(rule, LP_CFI_AT_OFFSET, 0,
                     cfi_factored(machine, code, instruction == CFI_OFFSET_EXTENDED_SF));
        break;
    case CFI_VAL_OFFSET:
    case CFI_VAL_OFFSET_SF:
        cfi_set_rule(rule, LP_CFI_IS_OFFSET, 0,
                     cfi_factored(machine, code, instruction == CFI_VAL_OFFSET_SF));
        break;
    case CFI_RESTORE_EXTENDED:
        *rule = *cfi_rule_of(machine, &machine->first_row, number);
        break;
    case CFI_UNDEFINED:
    case CFI_SAME_VALUE:
        rule->way = instruction == CFI_UNDEFINED ? LP_CFI_UNKNOWN : LP_CFI_UNCHANGED;
        break;
    case CFI_REGISTER:
        cfi_set_rule(rule, LP_CFI_IS_REGISTER, lp_get_u32(code), 0);
        break;
    case CFI_EXPRESSION:
    case CFI_VAL_EXPRESSION:
        cfi_set_expression(
            rule, instruction == CFI_EXPRESSION ? LP_CFI_AT_EXPRESSION : LP_CFI_IS_EXPRESSION,
            code);
        break;
    default:
        lp_input_fail(code);
    }
}

static void cfi_change_frame(cfi_machine *machine, unsigned instruction, lp_input *code) {
    lp_cfi_rule *cfa = &machine->row.cfa;
    if (instruction == CFI_DEF_CFA || instruction == CFI_DEF_CFA_SF ||
        instruction == CFI_DEF_CFA_REGISTER)
        cfi_set_rule(cfa, LP_CFI_IS_REGISTER, lp_get_u32(code), (uint64_t)cfa->offset);
    if (instruction == CFI_DEF_CFA || instruction == CFI_DEF_CFA_OFFSET)
        cfa->offset = (int64_t)lp_get_varint(code);
    else if (instruction != CFI_DEF_CFA_REGISTER)
        cfa->offset = (int64_t)cfi_factored(machine, code, true);
}

static void cfi_execute_plain(cfi_machine *machine, unsigned instruction, lp_input *code) {
    switch (instruction) {
    case CFI_NOP:
    case CFI_NEGATE_RA_STATE: /* return addresses lose their signature whatever it says */
        break;
    case CFI_GNU_ARGS_SIZE:
        lp_get_varint(code);
        break;
    case CFI_SET_LOC:
        machine->at = cfi_pointer(machine->table, code, machine->pointer_encoding);
        break;
    case CFI_ADVANCE_LOC1:
    case CFI_ADVANCE_LOC2:
    case CFI_ADVANCE_LOC4:
        machine->at +=
            machine->code_factor * lp_get_unsigned(code, 1u << (instruction - CFI_ADVANCE_LOC1));
        break;
    case CFI_REMEMBER_STATE:
        if (machine->remembered_count == CFI_REMEMBERED_ROWS)
            lp_input_fail(code);
        else
            machine->remembered[machine->remembered_count++] = machine->row;
        break;
    case CFI_RESTORE_STATE:
        if (machine->remembered_count == 0)
            lp_input_fail(code);
        else
            machine->row = machine->remembered[--machine->remembered_count];
        break;
    case CFI_DEF_CFA:
    case CFI_DEF_CFA_SF:
    case CFI_DEF_CFA_REGISTER:
    case CFI_DEF_CFA_OFFSET:
    case CFI_DEF_CFA_OFFSET_SF:
        cfi_change_frame(machine, instruction, code);
        break;
    case CFI_DEF_CFA_EXPRESSION:
        cfi_set_expression(&machine->row.cfa, LP_CFI_IS_EXPRESSION, code);
        break;
    default:
        cfi_change_register(machine, instruction, lp_get_varint(code), code);
    }
}

static bool cfi_run(cfi_machine *machine, lp_input code) {
    while (code.left && machine->at <= machine->target) {
        unsigned instruction = (unsigned)lp_get_unsigned(&code, 1), operand = instruction & 0x3f;
        if (instruction >= CFI_RESTORE)
            cfi_change_register(machine, CFI_RESTORE_EXTENDED, operand, &code);
        else if (instruction >= CFI_OFFSET)
            cfi_change_register(machine, CFI_OFFSET_EXTENDED, operand, &code);
        else if (instruction >= CFI_ADVANCE_LOC)
            machine->at += machine->code_factor * operand;
        else
            cfi_execute_plain(machine, instruction, &code);
    }
    return !code.failed;
}

/* Reads the head of a function's description, which leaves the machine at the function's start.
 * Returns the common instructions, and leaves `description` at its own. */
static lp_input cfi_start_function(cfi_machine *machine, const lp_os_unwind_table *table,
                                   lp_input *description, uint64_t *size) {
    memset(machine, 0, sizeof *machine);
    machine->table = table;
    uint64_t link = cfi_address_of(table, description);
    lp_input common = cfi_read_common(machine, link - lp_get_unsigned(description, 4));
    machine->at = cfi_pointer(table, description, machine->pointer_encoding);
    *size = cfi_pointer(table, description, machine->pointer_encoding & 0xf);
    if (machine->has_extra_data)
        lp_get_string(description);
    return common;
}

bool lp_os_function_at(const lp_os_unwind_table *table, uint64_t address, uint64_t *start,
                       uint64_t *size) {
    uint64_t found = cfi_search_index(table, address);
    if (!found)
        return false;
    cfi_machine machine;
    lp_input description = cfi_record_at(table, found);
    cfi_start_function(&machine, table, &description, size);
    *start = machine.at;
    return !description.failed && address - *start < *size;
}

bool lp_cfi_find_row(const lp_os_unwind_table *table, uint64_t address, lp_cfi_row *row) {
    uint64_t found = cfi_search_index(table, address), size;
    if (!found)
        return false;
    cfi_machine machine;
    lp_input description = cfi_record_at(table, found);
    lp_input common = cfi_start_function(&machine, table, &description, &size);
    machine.target = address;
    if (address - machine.at >= size || !cfi_run(&machine, common))
        return false;
    machine.first_row = machine.row;
    if (!cfi_run(&machine, description))
        return false;
    *row = machine.row;
    return true;
}

static int cfi_compare_pairs(const void *first, const void *second, void *unused) {
    (void)unused;
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    return LP_COMPARE(a, b);
}

/* A description is at least as large as its pair. */
void lp_cfi_append_index(lp_os_unwind_table *table, uint8_t *end) {
    static const uint8_t encodings[] = {1, CFI_FOUR_BYTES, CFI_FOUR_BYTES, CFI_INDEX_ENCODING};
    size_t padding = (0 - (uintptr_t)end) % sizeof(int32_t), count = 0;
    int32_t *head = (int32_t *)(void *)(end + padding), *pairs = head + 3;
    table->index = table->address + table->size + padding;
    for (uint64_t at = table->address, size;;) {
        lp_input record = cfi_record_at(table, at);
        if (record.left < sizeof(int32_t))
            break;
        uint64_t next = cfi_address_of(table, &record) + record.left;
        cfi_machine machine;
        if (lp_read_u32(record.at) && !cfi_start_function(&machine, table, &record, &size).failed) {
            pairs[2 * count] = (int32_t)(machine.at - table->index);
            pairs[2 * count++ + 1] = (int32_t)(at - table->index);
        }
        at = next;
    }
    lp_sort(pairs, count, 2 * sizeof *pairs, cfi_compare_pairs, NULL);
    memcpy(head, encodings, sizeof encodings);
    head[1] = 0;
    head[2] = (int32_t)count;
    table->size = (size_t)((uint8_t *)(pairs + 2 * count) - table->bytes);
}
