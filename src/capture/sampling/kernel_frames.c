/* The frames of samples that fell in the kernel.
 *
 * Nobody who reads the trace later may have this kernel's symbols, so the names go in here. Each
 * function is one location, whose address is a hash of its name: where the kernel lies is a secret,
 * and differs with each boot. */
#include "../../base/crc32c.h"
#include "../../base/search.h"
#include "sampled.h"

static void note_kernel_function(void *context, uint64_t address, const char *name) {
    lp_kernel_frames *kernel = (lp_kernel_frames *)context;
    lp_kernel_function function = {address, (uint32_t)kernel->names.size, 0};
    lp_put_c_string(&kernel->names, name);
    if (!kernel->names.failed && LP_RESERVE(kernel->functions, kernel->capacity, kernel->count + 1))
        kernel->functions[kernel->count++] = function;
}

static int compare_kernel_functions(const void *a, const void *b, void *unused) {
    (void)unused;
    return LP_COMPARE(((const lp_kernel_function *)a)->address,
                      ((const lp_kernel_function *)b)->address);
}

bool lp_read_kernel_functions(lp_kernel_frames *kernel) {
    if (!kernel->count) {
        lp_os_list_kernel_functions(note_kernel_function, kernel);
        lp_sort(kernel->functions, kernel->count, sizeof *kernel->functions,
                compare_kernel_functions, NULL);
    }
    return kernel->count > 0;
}

void lp_free_kernel_frames(lp_kernel_frames *kernel) {
    lp_free(kernel->functions);
    lp_buffer_free(&kernel->names);
}

static lapse_location_id name_kernel_location(lp_sampler *sampler, const char *name) {
    lp_encoder *encoder = sampler->drain->encoder;
    if (!sampler->kernel.module) {
        lapse_definition module = lp_plain_definition(LAPSE_DEFINES_MODULE, 0, LP_KERNEL_MODULE);
        module.file = LP_KERNEL_MODULE;
        sampler->kernel.module = lp_encoder_define(encoder, &module);
    }
    lapse_location_id location = lp_encoder_location(
        encoder, sampler->kernel.module, lp_crc32c((const uint8_t *)name, strlen(name)));
    lp_symbol_list list;
    lp_symbol_record symbol = {name, "", "", 0, 0};
    list.count = 1;
    list.symbols[0] = symbol;
    lp_encoder_symbols(encoder, location, &list);
    return location;
}

lapse_location_id lp_unnamed_kernel_location(lp_sampler *sampler) {
    if (!sampler->kernel.unnamed)
        sampler->kernel.unnamed = name_kernel_location(sampler, "(kernel)");
    return sampler->kernel.unnamed;
}

static lapse_location_id locate_in_kernel(lp_sampler *sampler, uint64_t address) {
    const lp_kernel_frames *kernel = &sampler->kernel;
    size_t after;
    LP_LOWER_BOUND(after, kernel->count, kernel->functions[after].address <= address);
    if (!after)
        return lp_unnamed_kernel_location(sampler);
    lp_kernel_function *function = &kernel->functions[after - 1];
    if (!function->location)
        function->location =
            name_kernel_location(sampler, (const char *)kernel->names.bytes + function->name);
    return function->location;
}

void lp_take_kernel_chain(lp_sampler *sampler, const lp_sampler_record *chain) {
    lp_kernel_frames *kernel = &sampler->kernel;
    kernel->depth =
        kernel->count ? LP_MIN(chain->size, sizeof kernel->chain) / sizeof(uint64_t) : 0;
    if (kernel->depth)
        memcpy(kernel->chain, chain->bytes, kernel->depth * sizeof(uint64_t));
}

size_t lp_locate_kernel_frames(lp_sampler *sampler, lapse_location_id locations[LP_KERNEL_DEPTH]) {
    const size_t depth = sampler->kernel.depth;
    sampler->kernel.depth = 0;
    for (size_t i = 0; i < depth; i++)
        locations[i] = locate_in_kernel(sampler, sampler->kernel.chain[i] - (i > 0));
    if (!depth)
        locations[0] = lp_unnamed_kernel_location(sampler);
    return LP_MAX(depth, (size_t)1);
}
