// Running a script, which lists on a tape all that a call must do before any of it is done.
#include "core.h"

enum { DECLINED = 1, FIRST_CAPACITY = 1024 };

// never is the word that a kernel polls to see whether it has been cancelled.
static const int32_t never;

static int64_t tape_end(const call_t *c) { return ((const tape_t *)c->tape)->used; }
static int64_t first_record(const call_t *c) { return WORDS(tape_t) + (c->count + c->library->table_count) * WORDS(slot_t); }
static slot_t *argument_slot(const call_t *c, int64_t i) { return (slot_t *)(c->tape + WORDS(tape_t)) + i; }

#define EACH_RECORD(c, r) \
    for (record_t *r = (record_t *)((c)->tape + first_record(c)); (int64_t *)r < (c)->tape + tape_end(c); r = (record_t *)((int64_t *)r + r->words))

static int64_t value_words(const struct halide_filter_argument_t *a) { return 1 + 3 * a->dimensions; }

static void write_values(const call_t *c) {
    int64_t *v = c->values;
    for (int i = 0; i < c->count; v += value_words(&c->arguments[i++])) {
        const halide_buffer_t *b = buffer_of(c, i);
        v[0] = b && is_query(b);
        if (!b) __builtin_memcpy(v, c->argv[i], (size_t)bytes_of(c->arguments[i].type));
        for (int d = 0; b && d < b->dimensions; d++) v[1 + 3 * d] = b->dim[d].min, v[2 + 3 * d] = b->dim[d].extent, v[3 + 3 * d] = b->dim[d].stride;
    }
}

// answer_queries gives the buffers that have no memory the shapes that a script has left in the values.
static void answer_queries(const call_t *c) {
    const int64_t *v = c->values;
    for (int i = 0; i < c->count; v += value_words(&c->arguments[i++])) {
        halide_buffer_t *b = buffer_of(c, i);
        if (!b || !is_query(b)) continue;
        b->type = c->arguments[i].type;
        for (int d = 0; d < b->dimensions; d++) b->dim[d] = (halide_dimension_t){(int32_t)v[1 + 3 * d], (int32_t)v[2 + 3 * d], (int32_t)v[3 + 3 * d], 0};
    }
}

// run_script gives 0, the code of the first check that failed, or DECLINED if the script is not for these layouts.
static int run_script(call_t *c, const script_t *script) {
    c->script = script;
    int64_t values = 0;
    for (int i = 0; i < c->count; i++) values += value_words(&c->arguments[i]);
    int64_t capacity = most(first_record(c) + c->library->longest + FIRST_CAPACITY, ((int64_t)c->workspace.tape.bytes - ALIGN) / 8 - values);
    for (;; capacity = tape_end(c)) {
        if (!(c->values = (int64_t *)grow(c, &c->workspace.tape, 8 * (size_t)(values + capacity)))) return out_of_memory(c, 8 * (values + capacity));
        c->tape = c->values + values;
        *(tape_t *)c->tape = (tape_t){first_record(c), capacity, false, c->settings.threads};
        write_values(c);
        script->code((void *[]){c->values, c->tape, (void *)&never}, NULL, NULL, 0, 1);
        if (tape_end(c) <= capacity) break;
    }
    if (!((tape_t *)c->tape)->failed) return 0;
    EACH_RECORD(c, r) {
        if (r->kind != FAILURE) continue;
        const failure_t *f = (const failure_t *)r;
        add_values(new_message(c), script->formats[f->format], f->values, false);
        return (int)f->code;
    }
    return DECLINED;
}
