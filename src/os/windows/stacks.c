/* Walking the calling thread's stack on Windows, by the tables that all x64 code there must have.
 *
 * A module's addresses as linked are taken to start at 0, so its bias is where it is loaded. */
#include "../stacks.h"
#include "../../base/map.h"
#include "../pe_identity.h"
#include "windows.h"

enum {
    WALK_MOST_SKIPPED = 32
};

/* Everything that a walk may read lies between the walk's own frame and the stack's base. */
static bool walk_is_on_stack(DWORD64 address) {
    return address % 8 == 0 && address >= (uintptr_t)LP_FRAME_ADDRESS() &&
           address < (uintptr_t)lp_windows_thread_block()->StackBase;
}

/* The system follows a function's frame register wherever it points. */
static bool walk_has_sound_frame(const CONTEXT *machine, DWORD64 base,
                                 const RUNTIME_FUNCTION *function) {
    const uint8_t *unwind_info = (const uint8_t *)(base + function->UnwindData);
    unsigned prologue_size = unwind_info[1], frame_register = unwind_info[3] & 15;
    DWORD64 frame;
    memcpy(&frame, (const char *)machine + offsetof(CONTEXT, Rax) + 8 * frame_register, 8);
    return !frame_register || machine->Rip - base - function->BeginAddress < prologue_size ||
           walk_is_on_stack(frame);
}

/* Only the innermost function can be a leaf, which has no entry; so can a call's bad target. */
static bool walk_step(CONTEXT *machine, bool is_innermost) {
    DWORD64 base, frame, before = machine->Rsp;
    void *handler_data;
    if (!walk_is_on_stack(before))
        return false;
    RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(machine->Rip, &base, NULL);
    if (function && walk_has_sound_frame(machine, base, function)) {
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, machine->Rip, function, machine, &handler_data,
                         &frame, NULL);
    } else if (!function && is_innermost) {
        machine->Rip = *(const DWORD64 *)before;
        machine->Rsp += 8;
    }
    return machine->Rsp > before && machine->Rip;
}

static const void *walk_find_module(uintptr_t address) {
    void *base = NULL;
    return RtlPcToFileHeader((void *)address, &base);
}

static void walk_frames(CONTEXT *machine, bool is_interrupted, lp_os_frame_visitor *visit,
                        void *context) {
    const lp_os_frame cut = {LP_CUT_ADDRESS, 0, 0};
    lp_os_frame frame = {0, 0, 0};
    for (size_t size = 0;; is_interrupted = false) {
        frame.address = machine->Rip - !is_interrupted;
        if (frame.address - frame.bias >= size) {
            const void *module = walk_find_module(frame.address);
            const IMAGE_NT_HEADERS *headers = module ? lp_windows_headers(module) : NULL;
            frame.bias = (uintptr_t)module;
            frame.module = module ? lp_hash_bytes(frame.bias, headers, sizeof *headers) | 1 : 0;
            size = module ? headers->OptionalHeader.SizeOfImage : 0;
        }
        if (!visit(context, &frame))
            return;
        if (!walk_step(machine, is_interrupted))
            break;
    }
    if (machine->Rip || is_interrupted)
        visit(context, &cut);
}

LP_OUT_OF_LINE void lp_windows_context_at(const void *from, CONTEXT *machine) {
    RtlCaptureContext(machine);
    for (unsigned skipped = 0; machine->Rip != (uintptr_t)from; skipped++) {
        if (skipped == WALK_MOST_SKIPPED || !walk_step(machine, false)) {
            machine->Rip = (uintptr_t)from;
            machine->Rsp = 0;
        }
    }
}

void lp_os_walk_stack(const void *from, lp_os_frame_visitor *visit, void *context) {
    LP_KEEP_ERRORS;
    CONTEXT machine;
    lp_windows_context_at(from, &machine);
    walk_frames(&machine, false, visit, context);
}

void lp_os_walk_interrupted(const void *interrupted, lp_os_frame_visitor *visit, void *context) {
    LP_KEEP_ERRORS;
    CONTEXT machine = *(const CONTEXT *)interrupted;
    walk_frames(&machine, true, visit, context);
}

bool lp_os_describe_own_module(uintptr_t address, lp_os_module *module) {
    LP_KEEP_ERRORS;
    const void *base = walk_find_module(address);
    lp_os_mapping room; /* a path would be too much for a small stack */
    if (!base || lp_os_map(&room, LP_PATH_SIZE * sizeof(wchar_t), false))
        return false;
    const IMAGE_NT_HEADERS *headers = lp_windows_headers(base);
    GetModuleFileNameW((HMODULE)(uintptr_t)base, (wchar_t *)room.base, LP_PATH_SIZE);
    lp_windows_narrow_path((const wchar_t *)room.base, module->path, sizeof module->path);
    lp_os_unmap(&room);
    lp_pe_build_id(module->build_id, headers->FileHeader.TimeDateStamp,
                   headers->OptionalHeader.SizeOfImage, headers->OptionalHeader.CheckSum);
    module->bias = (uintptr_t)base;
    module->modified_ns = 0;
    return true;
}
