// Giving memory to the slots on a tape, and doing its tasks.
#include "core.h"

// MAX_FORKS is how many forked tasks can run beside the caller's.
enum { MAX_FORKS = 4 };

static slot_t *slot_of(const call_t *c, int64_t use) { return (slot_t *)(c->tape + use / 2); }
static void **addresses_of(task_t *t) { return (void **)(t->uses + t->use_count); }
static const void *scalars_of(const task_t *t) { return t->uses + 2 * t->use_count + 1; }
static int seats_for(const call_t *c, const task_t *t) { return (int)least(t->count + t->forked, c->settings.threads); }
static int64_t scratch_stride(const task_t *t) { return pad((int64_t)sizeof(stretch_t) + t->scratch + SPARE, 2 * ALIGN); }
static int64_t room_for(const slot_t *s) { return pad(s->bytes + SPARE, ALIGN); }

#define EACH_TASK(c, t) EACH_RECORD(c, r) for (task_t *t = (task_t *)r; t && r->kind >= LAUNCH; t = NULL) if (t->count > 0)

// An arena has the key, the slots, the scratch of the caller's task, and then that of each fork.
typedef struct {
    char *start;
    const record_t *key;
    // lowest is the first of the slots that are in use, which all lie from first_slot to slots.
    slot_t *lowest;
    int64_t first_slot, slots, scratch, fork_scratch;
} arena_t;

// settle puts a slot that has no place in the lowest gap between those that are still needed now.
static void settle(arena_t *a, slot_t *s, int64_t now) {
    if (s->bytes == 0 || s->offset != 0) return;
    slot_t **link = &a->lowest;
    s->offset = a->first_slot;
    for (slot_t *other; (other = *link) && (other->last < now || s->offset + room_for(s) > other->offset);) {
        if (other->last < now) *link = other->above;
        else s->offset = other->offset + room_for(other), link = &other->above;
    }
    s->above = *link, *link = s;
    a->slots = most(a->slots, s->offset + room_for(s));
}

static arena_t plan_arena(const call_t *c) {
    arena_t a = {.first_slot = ALIGN};
    // What is memoized comes first, so that equal keys give it equal places.
    EACH_RECORD(c, r) {
        if (r->kind == KEY) a.key = r, a.slots = a.first_slot = pad(8 * r->words, ALIGN);
        if (r->kind == SLOT && ((slot_t *)r)->last == INT64_MAX) settle(&a, (slot_t *)r, 0);
    }
    EACH_TASK(c, t) {
        a.scratch = most(a.scratch, seats_for(c, t) * scratch_stride(t));
        if (t->forked) a.fork_scratch = most(a.fork_scratch, seats_for(c, t) * scratch_stride(t));
        for (int i = 0; i < t->use_count; i++) {
            slot_t *s = slot_of(c, t->uses[i]);
            s->last = most(s->last, t->forked ? INT64_MAX : (int64_t *)t - c->tape);
        }
    }
    for (int i = 0; i < c->count; i++) settle(&a, argument_slot(c, i), 0);
    EACH_TASK(c, t) {
        for (int i = 0; i < t->use_count; i++) settle(&a, slot_of(c, t->uses[i]), (int64_t *)t - c->tape);
    }
    return a;
}

static void describe_arguments(const call_t *c) {
    // This is what a kernel is given for an empty input.
    static const _Alignas(ALIGN) char nothing[SPARE];
    for (int i = 0; i < c->count; i++) {
        const halide_buffer_t *b = buffer_of(c, i);
        slot_t *s = argument_slot(c, i);
        *s = (slot_t){.address = b && (is_output(c, i) || !is_empty(b)) ? (char *)b->host : (char *)nothing};
        if (is_in_the_way(c, i)) s->bytes = reach_of(b).high - reach_of(b).low;
    }
    for (int i = 0; i < c->library->table_count; i++) *argument_slot(c, c->count + i) = (slot_t){.address = (char *)c->library->tables[i]};
}

static void place_slots(const call_t *c, char *arena) {
    for (int i = 0; i < c->count; i++) {
        slot_t *s = argument_slot(c, i);
        if (s->bytes > 0) copy_elements(buffer_of(c, i), s->address = arena + s->offset - reach_of(buffer_of(c, i)).low);
    }
    EACH_RECORD(c, r) {
        if (r->kind == SLOT) ((slot_t *)r)->address = arena + ((slot_t *)r)->offset;
    }
}

// decode_log prints what the kernels have printed, and gives the first requirement that they found broken.
static int decode_log(call_t *c, const uint32_t *memory, const log_t *log) {
    const char *const *formats = c->script->formats + log->first_format - 1;
    const uint32_t *prints = memory + log->prints, *end = prints + 1 + least(prints[0], log->print_capacity);
    text_t line;
    // A 0 marks the room that a record did not fit.
    for (const uint32_t *at = prints + 1; at < end && *at != 0; write_line(&line)) {
        line.length = 0;
        at = add_values(&line, formats[*at], at + 1, true);
    }
    if (prints[0] > log->print_capacity) {
        add_string(new_message(c), "the rest of this call's prints were dropped; print fewer points with lux.PrintWhen");
        write_line(&c->message);
    }
    const uint32_t *failures = memory + log->failures;
    if (failures[0] == 0) return 0;
    add_values(new_message(c), formats[failures[1]], failures + 2, true);
    return halide_error_code_requirement_failed;
}

static bool conflict(const task_t *a, const task_t *b) {
    for (int i = 0; i < a->use_count; i++) {
        for (int j = 0; j < b->use_count; j++) {
            if (a->uses[i] / 2 == b->uses[j] / 2 && (a->uses[i] | b->uses[j]) & 1) return true;
        }
    }
    return false;
}

static void start_task(const call_t *c, task_t *t, loop_t *l, char *scratch) {
    void **addresses = addresses_of(t);
    for (int i = 0; i < t->use_count; i++) addresses[i] = slot_of(c, t->uses[i])->address;
    addresses[t->use_count] = (void *)&never;
    *l = (loop_t){c->script->kernels[t->kernel], addresses, scalars_of(t), scratch, scratch_stride(t), t->count, seats_for(c, t)};
    start_loop(l);
}

typedef struct {
    const task_t *task;
    loop_t loop;
} fork_t;

// join_forks finishes those that a task must follow, or all for null. It gives one that is free, or -1.
static int join_forks(fork_t *forks, const task_t *t) {
    int vacant = -1;
    for (int i = 0; i < MAX_FORKS; i++) {
        if (forks[i].task && (!t || conflict(forks[i].task, t))) finish_loop(&forks[i].loop), forks[i].task = NULL;
        if (!forks[i].task && vacant < 0) vacant = i;
    }
    return vacant;
}

static int run_tasks(call_t *c, arena_t a, bool recalled) {
    fork_t forks[MAX_FORKS] = {0};
    int code = 0;
    EACH_TASK(c, t) {
        if (t->memoized && recalled) continue;
        int vacant = join_forks(forks, t);
        if (t->record.kind == CLEAR_LOG) {
            __builtin_memset(slot_of(c, t->uses[0])->address, 0, (size_t)slot_of(c, t->uses[0])->bytes);
        } else if (t->record.kind == DECODE_LOG) {
            code = decode_log(c, (const uint32_t *)slot_of(c, t->uses[0])->address, scalars_of(t));
        } else if (t->forked && vacant >= 0) {
            forks[vacant].task = t;
            start_task(c, t, &forks[vacant].loop, a.start + a.slots + a.scratch + vacant * a.fork_scratch);
        } else {
            loop_t l;
            start_task(c, t, &l, a.start + a.slots);
            finish_loop(&l);
        }
    }
    join_forks(forks, NULL);
    return code;
}

static bool holds_key(arena_t a) {
    for (int64_t i = 0; i < a.key->words; i++) {
        if (((const int64_t *)a.start)[i] != ((const int64_t *)a.key)[i]) return false;
    }
    return true;
}

// run_tape gets all the memory before it writes anything.
static int run_tape(call_t *c) {
    describe_arguments(c);
    arena_t a = plan_arena(c);
    int64_t bytes = a.slots + a.scratch + MAX_FORKS * a.fork_scratch;
    workspace_t *w = &c->workspace;
    bool kept = w->remembered == c->script && has_room(&w->arena, (size_t)bytes);
    w->remembered = NULL;
    if (!(a.start = grow(c, &w->arena, (size_t)bytes))) return out_of_memory(c, bytes);
    int code = each_buffer(c, fetch);
    if (code != 0) return code;
    place_slots(c, a.start);
    code = run_tasks(c, a, kept && holds_key(a));
    if (code == 0 && a.key) w->remembered = c->script, __builtin_memcpy(a.start, a.key, 8 * (size_t)a.key->words);
    for (int i = 0; i < c->count; i++) {
        if (is_output(c, i)) buffer_of(c, i)->flags |= halide_buffer_flag_host_dirty;
    }
    return code;
}
