#include "symbols/symbolizer.h"

#include "base/cut_text.h"
#include "format/catalog.h"
#include "format/sections.h"
#include "format/warnings.h"
#include "os/tools/threads.h"
#include "store/store.h"

#include <stdlib.h>

/* The thread hands over its symbols in pieces of about this size, each of which makes a block. */
#define PIECE_BYTES (256u << 10)

struct lp_symbolizer {
    /* The stream's thread's. */
    lp_packer packer;
    lp_os_worker thread;
    bool has_thread;

    /* The other thread's. */
    lp_resolver *resolver;
    bool owns_resolver;
    lp_catalog modules;
    lp_map module_ids; /* from the stream's to those of `modules` */
    lp_map warned_of;  /* binaries */
    lp_unpacker unpacker;
    lp_buffer section, piece;

    lp_os_mutex lock; /* for all below */
    lp_os_condition changed;
    lp_buffer blocks;   /* that wait, one after the other */
    lp_buffer roots;    /* that wait, as strings */
    lp_buffer pieces;   /* that are ready, each as a string */
    lp_buffer warnings; /* that are ready, as records */
    bool is_working, is_ending;
};

lp_symbolizer *lp_symbolizer_create(lp_resolver *resolver) {
    lp_symbolizer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (lp_symbolizer){.resolver = resolver ? resolver : lp_resolver_create(),
                            .owns_resolver = !resolver};
    lp_os_condition_init(&self->changed);
    if (self->resolver)
        return self;
    free(self);
    return NULL;
}

static void unlock_after_change(lp_symbolizer *self) {
    lp_os_notify_all(&self->changed);
    lp_os_unlock(&self->lock);
}

static void end_thread(lp_symbolizer *self) {
    lp_os_lock(&self->lock);
    self->is_ending = true;
    unlock_after_change(self);
    if (self->has_thread)
        lp_os_join(self->thread);
    self->has_thread = self->is_ending = false;
}

void lp_symbolizer_destroy(lp_symbolizer *self) {
    if (!self)
        return;
    end_thread(self);
    if (self->owns_resolver)
        lp_resolver_destroy(self->resolver);
    lp_packer_free(&self->packer);
    lp_catalog_free(&self->modules);
    lp_map_free(&self->module_ids);
    lp_unpacker_free(&self->unpacker);
    lp_buffer_free(&self->section);
    lp_buffer_free(&self->piece);
    lp_buffer_free(&self->blocks);
    lp_buffer_free(&self->roots);
    lp_buffer_free(&self->pieces);
    lp_buffer_free(&self->warnings);
    lp_map_free(&self->warned_of);
    free(self);
}

static lp_input section_of(lp_symbolizer *self, const uint8_t *block, lp_section tag) {
    return lp_unpack_section(&self->unpacker, block, tag, LP_MAX_BLOCK_SIZE, &self->section);
}

static void take_modules(lp_symbolizer *self, const uint8_t *block) {
    for (lp_input records = section_of(self, block, LP_SECTION_RECORDS); records.left;) {
        lapse_definition module = lp_get_definition(&records);
        uint64_t *id = module.id && module.kind == LAPSE_DEFINES_MODULE
                           ? lp_map_insert(&self->module_ids, module.id)
                           : NULL;
        if (id)
            *id = lp_catalog_add(&self->modules, &module);
    }
}

static void hand_over_piece(lp_symbolizer *self) {
    lp_os_lock(&self->lock);
    if (self->piece.size && !self->piece.failed)
        lp_put_string(&self->pieces, self->piece.bytes, self->piece.size);
    lp_os_unlock(&self->lock);
    lp_buffer_clear(&self->piece);
}

/* Whoever opens the trace looks again for a file that was not found, but not into one that was. */
static void warn_of_problem(lp_symbolizer *self, const lp_binary *binary) {
    lapse_warning warning = {LP_NO_SYMBOLS_WARNING, lp_binary_problem(binary), 1};
    if (!warning.text || lp_map_find(&self->warned_of, (uintptr_t)binary) ||
        !lp_map_insert(&self->warned_of, (uintptr_t)binary))
        return;
    lp_os_lock(&self->lock);
    lp_put_warning(&self->warnings, &warning);
    lp_os_unlock(&self->lock);
}

static void take_locations(lp_symbolizer *self, const uint8_t *block) {
    lp_input records = section_of(self, block, LP_SECTION_LOCATIONS);
    lp_location_record location = {0};
    for (lapse_location_id id = 0; lp_next_location(&records, &id, &location);) {
        const uint64_t *own_id = lp_map_find(&self->module_ids, location.module);
        const lapse_definition *module =
            own_id ? lp_catalog_get(&self->modules, (lapse_id)*own_id) : NULL;
        lp_binary *binary = module ? lp_resolver_open(self->resolver, module) : NULL;
        if (!binary || !lp_binary_is_found(binary))
            continue;
        warn_of_problem(self, binary);
        lp_symbol_list list;
        lp_binary_find(binary, location.address, &list);
        lp_put_symbols(&self->piece, id, &list);
        if (self->piece.size >= PIECE_BYTES)
            hand_over_piece(self);
    }
}

static void take_blocks(lp_symbolizer *self, lp_buffer blocks) {
    for (size_t at = 0; at < blocks.size; at += lp_block_read_header(blocks.bytes + at).size) {
        take_modules(self, blocks.bytes + at);
        take_locations(self, blocks.bytes + at);
    }
    hand_over_piece(self);
    lp_buffer_free(&blocks);
}

static void *work(void *argument) {
    lp_symbolizer *self = argument;
    lp_os_lock(&self->lock);
    while (!self->is_ending) {
        if (self->blocks.size == 0) {
            lp_os_await(&self->changed, &self->lock);
            continue;
        }
        for (lp_input roots = lp_input_of(self->roots.bytes, self->roots.size); roots.left;)
            lp_resolver_add_root(self->resolver, lp_get_c_string(&roots));
        lp_buffer_clear(&self->roots);
        lp_buffer blocks = self->blocks;
        self->blocks = (lp_buffer){0};
        self->is_working = true;
        lp_os_unlock(&self->lock);
        take_blocks(self, blocks);
        lp_os_lock(&self->lock);
        self->is_working = false;
        lp_os_notify_all(&self->changed);
    }
    lp_os_unlock(&self->lock);
    return NULL;
}

void lp_symbolizer_watch(void *context, const lp_block *block) {
    lp_symbolizer *self = context;
    if (!self || block->size < LP_BLOCK_HEADER_SIZE ||
        lp_block_read_header(block->bytes).type != LP_TYPE_DEFINITIONS ||
        lp_block_size(block->bytes) != block->size)
        return;
    if (!self->has_thread)
        self->has_thread = lp_os_start_worker(&self->thread, work, self) == 0;
    if (!self->has_thread)
        return;
    lp_os_lock(&self->lock);
    lp_put_bytes(&self->blocks, block->bytes, block->size);
    self->blocks.failed = false;
    unlock_after_change(self);
}

void lp_symbolizer_add_root(void *context, const char *root) {
    lp_symbolizer *self = context;
    if (!self)
        return;
    lp_os_lock(&self->lock);
    lp_put_c_string(&self->roots, root);
    lp_os_unlock(&self->lock);
}

void lp_symbolizer_wait(lp_symbolizer *self) {
    if (!self)
        return;
    lp_os_lock(&self->lock);
    while (self->blocks.size || self->is_working)
        lp_os_await(&self->changed, &self->lock);
    lp_os_unlock(&self->lock);
}

void lp_symbolizer_rest(lp_symbolizer *self) {
    lp_symbolizer_wait(self);
    if (self)
        end_thread(self);
}

static void take_ready(lp_symbolizer *self, lp_buffer *pieces, lp_buffer *warnings) {
    *pieces = *warnings = (lp_buffer){0};
    if (!self)
        return;
    lp_os_lock(&self->lock);
    *pieces = self->pieces;
    *warnings = self->warnings;
    self->pieces = self->warnings = (lp_buffer){0};
    lp_os_unlock(&self->lock);
}

void lp_symbolizer_encode(lp_symbolizer *self, lp_encoder *encoder) {
    lp_buffer pieces, warnings;
    take_ready(self, &pieces, &warnings);
    for (lp_input rest = lp_input_of(pieces.bytes, pieces.size); rest.left;) {
        lapse_location_id location;
        lp_symbol_list list;
        for (lp_input piece = lp_get_string(&rest); lp_next_symbols(&piece, &location, &list);)
            lp_encoder_symbols(encoder, location, &list);
    }
    for (lp_input rest = lp_input_of(warnings.bytes, warnings.size); rest.left;) {
        lapse_warning warning = lp_get_warning(&rest);
        lp_encoder_warn(encoder, warning.kind, warning.text, warning.count);
    }
    lp_buffer_free(&pieces);
    lp_buffer_free(&warnings);
}

static void write_block(lp_packer *packer, lp_writer *writer, uint8_t type, lp_section tag,
                        lp_input content) {
    lp_pack_begin(packer);
    lp_pack_bytes(packer, tag, content.at, content.left);
    if (lp_pack_finish(packer, &(lp_block_header){.type = type}))
        lp_writer_append(writer,
                         &(lp_block){.bytes = packer->block.bytes, .size = packer->block.size});
}

void lp_symbolizer_write(lp_symbolizer *self, lp_writer *writer) {
    lp_buffer pieces, warnings;
    take_ready(self, &pieces, &warnings);
    for (lp_input rest = lp_input_of(pieces.bytes, pieces.size); rest.left;)
        write_block(&self->packer, writer, LP_TYPE_DEFINITIONS, LP_SECTION_SYMBOLS,
                    lp_get_string(&rest));
    if (warnings.size)
        write_block(&self->packer, writer, LP_TYPE_WARNINGS, LP_SECTION_RECORDS,
                    lp_input_of(warnings.bytes, warnings.size));
    lp_buffer_free(&pieces);
    lp_buffer_free(&warnings);
}
