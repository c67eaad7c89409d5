// The runtime of a generated C library: the part that is the same on every machine. Each library
// has its own copy, whose symbols are local. A part may use those that are included before it.
#include "text.h"
#include "pool.h"
#include "memory.h"
#include "buffers.h"
#include "tape.h"
#include "tasks.h"

static settings_t settings;
static int level, usual_threads;

static int threads_from(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text && atoi(text) > 0 ? atoi(text) : otherwise;
}

static void initialize(void) {
    enum { NEW, STARTED, READY };
    static int state;
    if (LOAD(&state) == NEW && SWAP(&state, &(int){NEW}, STARTED)) {
        reset_pool();
        lux_on_fork(lock, unlock, reset_pool);
        level = lux_level();
        settings.threads = usual_threads = (int)least(threads_from("LUX_NUM_THREADS", threads_from("HL_NUM_THREADS", (int)most(lux_processors(), 1))), MAX_THREADS);
        STORE(&state, READY);
    }
    while (LOAD(&state) != READY) lux_yield();
}

static int query(call_t *c, int script) {
    int code = run_script(c, &c->library->scripts[script]);
    if (code == 0) answer_queries(c);
    return code;
}

static int run(call_t *c, bool only_size) {
    int code = each_buffer(c, check_shape);
    if (code != 0) return code;
    if (level < c->library->scripts[QUERY_SCRIPT].level) return FAIL(c, generic_error, "this processor is older than any that the library was generated for");
    if (only_size) return query(c, SIZE_SCRIPT);
    bool wanted = false;
    for (int i = 0; i < c->count; i++) {
        if (buffer_of(c, i) && is_query(buffer_of(c, i))) return query(c, QUERY_SCRIPT);
        wanted |= is_output(c, i) && !is_empty(buffer_of(c, i));
    }
    if ((code = each_buffer(c, check_memory)) != 0 || !wanted) return code;
    // The last plan declines nothing.
    for (const script_t *s = c->library->scripts + FIRST_PLAN;; s++) {
        if (s->level <= level && (code = run_script(c, s)) != DECLINED) return code != 0 ? code : run_tape(c);
    }
}

// lux_call takes the arguments as Halide's _argv functions do.
int lux_call(const library_t *library, void **argv, int only_size) {
    call_t c;
    c.library = library, c.arguments = library->metadata->arguments, c.count = library->metadata->num_arguments, c.argv = argv;
    c.user_context = c.arguments[0].type.code == halide_type_handle ? *(void **)argv[0] : NULL;
    c.workspace = (workspace_t){0};
    initialize();
    lock();
    c.settings = settings;
    take_workspace(&c);
    unlock();
    int code = run(&c, only_size);
    give_back_workspace(&c);
    // Nothing is held by now, so the handler may throw.
    if (code != 0 && c.settings.handle_error) c.settings.handle_error(c.user_context, c.message.bytes);
    else if (code != 0) write_line(&c.message);
    return code;
}

void lux_set_error_handler(void (*handler)(void *, const char *)) {
    initialize();
    lock();
    settings.handle_error = handler;
    unlock();
}

void lux_set_allocator(void *(*allocate)(void *, size_t), void (*deallocate)(void *, void *)) {
    initialize();
    lock();
    settings.allocate = deallocate ? allocate : NULL, settings.deallocate = deallocate;
    unlock();
}

int lux_set_num_threads(int n) {
    initialize();
    lock();
    int old = settings.threads;
    settings.threads = n > 0 ? (int)least(n, MAX_THREADS) : usual_threads;
    unlock();
    return old;
}

void lux_release(void) {
    initialize();
    stop_workers();
    drop_idle();
}
