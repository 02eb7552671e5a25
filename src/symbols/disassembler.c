#include "symbols/disassembler.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LP_HAS_ZYDIS
#include <Zydis/Zydis.h>

static bool disassemble_x86(lp_input code, uint64_t address, lp_decoded_visitor *visit,
                            void *context) {
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                              ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
    while (code.left) {
        char text[256];
        lp_decoded decoded = {address, 0, 1, text};
        ZydisDecodedInstruction instruction;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        if (ZYAN_SUCCESS(
                ZydisDecoderDecodeFull(&decoder, code.at, code.left, &instruction, operands)) &&
            ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                                         instruction.operand_count_visible, text,
                                                         sizeof text, address, NULL))) {
            decoded.size = instruction.length;
            if (instruction.raw.imm[0].is_relative)
                decoded.target = address + decoded.size + instruction.raw.imm[0].value.u;
        } else {
            (void)snprintf(text, sizeof text, ".byte 0x%02x", *code.at);
        }
        visit(context, &decoded);
        lp_get_bytes(&code, decoded.size);
        address += decoded.size;
    }
    return true;
}
#endif

#ifdef LP_HAS_CAPSTONE
#include <capstone.h>

static bool disassemble_arm(lp_input code, uint64_t address, lp_decoded_visitor *visit,
                            void *context) {
    csh handle;
    if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
        return false;
    for (; code.left >= 4; address += 4) {
        char text[256];
        lp_decoded decoded = {address, 0, 4, text};
        cs_insn *instruction;
        bool is_known = cs_disasm(handle, code.at, 4, address, 1, &instruction) == 1;
        uint64_t word = lp_get_unsigned(&code, 4);
        if (is_known) {
            (void)snprintf(text, sizeof text, "%s%s%s", instruction->mnemonic,
                           *instruction->op_str ? " " : "", instruction->op_str);
            if ((instruction->id == ARM64_INS_BL || instruction->id == ARM64_INS_B) &&
                *instruction->op_str == '#')
                decoded.target = strtoull(instruction->op_str + 1, NULL, 0);
            cs_free(instruction, 1);
        } else {
            (void)snprintf(text, sizeof text, ".inst 0x%08" PRIx64, word);
        }
        visit(context, &decoded);
    }
    cs_close(&handle);
    return true;
}
#endif

bool lp_disassemble(unsigned machine, lp_input code, uint64_t address, lp_decoded_visitor *visit,
                    void *context) {
#ifdef LP_HAS_ZYDIS
    if (machine == EM_X86_64)
        return disassemble_x86(code, address, visit, context);
#endif
#ifdef LP_HAS_CAPSTONE
    if (machine == EM_AARCH64)
        return disassemble_arm(code, address, visit, context);
#endif
    (void)machine, (void)code, (void)address, (void)visit, (void)context;
    return false;
}
