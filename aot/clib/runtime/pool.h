// The threads that help with parallel loops. A caller never depends on them: it works on its own loop.
#include "core.h"

// Waking a thread takes tens of microseconds, so one stays awake for this many after its last work.
enum { SPIN_MICROSECONDS = 300, SPINS_PER_LOOK = 64 };

// A stretch is one seat's share of the iterations. It starts the seat's scratch, and has its cache lines to itself.
typedef struct {
    // next is the first that nobody has claimed.
    int64_t next, end;
    char unused[2 * ALIGN - 16];
} stretch_t;

typedef struct loop {
    kernel_t kernel;
    void **buffers;
    const void *scalars;
    // scratch has scratch_stride bytes for each seat. Seat 0 is the caller's.
    char *scratch;
    int64_t scratch_stride, count;
    int seats, taken;
    int helpers;
    bool open;
    struct loop *later;
} loop_t;

// The lock guards all the library's variables.
static struct {
    mutex_t lock;
    condition_t posted, finished;
    // open lists the loops with seats left, oldest first, and offered counts those seats.
    loop_t *open;
    int offered;
    int workers, parked, seated, waiting, stopping;
    thread_t threads[MAX_THREADS];
} pool;

static void reset_pool(void) {
    __builtin_memset(&pool, 0, sizeof pool);
    lux_mutex_init(&pool.lock);
    lux_condition_init(&pool.posted);
    lux_condition_init(&pool.finished);
}

// lock spins first, as nobody holds it for long.
static void lock(void) {
    for (int i = 0; i < SPINS_PER_LOOK; i++) {
        if (lux_try_lock(&pool.lock)) return;
        lux_relax();
    }
    lux_lock(&pool.lock);
}

static void unlock(void) { lux_unlock(&pool.lock); }

// spin reports whether a count soon becomes 0, or soon stops being 0.
static bool spin(const int *count, bool to_zero) {
    for (int64_t start = 0;; lux_yield()) {
        for (int i = 0; i < SPINS_PER_LOOK; i++) {
            if ((LOAD(count) == 0) == to_zero) return true;
            lux_relax();
        }
        int64_t now = lux_microseconds();
        if (start == 0) start = now;
        if (now - start > SPIN_MICROSECONDS) return false;
    }
}

static stretch_t *stretch_of(const loop_t *l, int seat) { return (stretch_t *)(l->scratch + seat * l->scratch_stride); }

// divide gives each seat an equal stretch, so that a core meets the same memory in task after task.
static void divide(const loop_t *l) {
    for (int seat = 0; seat < l->seats; seat++) {
        stretch_of(l, seat)->next = l->count * seat / l->seats;
        stretch_of(l, seat)->end = l->count * (seat + 1) / l->seats;
    }
}

// work claims chunks of its own stretch, and then of the others. They shrink towards the end, so that everyone finishes together.
static void work(const loop_t *l, int seat) {
    for (int i = 0; i < l->seats; i++) {
        stretch_t *s = stretch_of(l, (seat + i) % l->seats);
        for (int64_t begin = LOAD(&s->next); begin < s->end; begin = LOAD(&s->next)) {
            int64_t end = l->seats == 1 ? s->end : begin + most(1, least((s->end - begin) / 2, l->count / (8 * l->seats)));
            if (SWAP(&s->next, &begin, end)) l->kernel(l->buffers, l->scalars, stretch_of(l, seat) + 1, begin, end);
        }
    }
}

static loop_t **link_to(const loop_t *l) {
    loop_t **link = &pool.open;
    while (*link != l) link = &(*link)->later;
    return link;
}

static void withdraw(loop_t *l) {
    *link_to(l) = l->later;
    ADD(&pool.offered, l->taken - l->seats);
    STORE(&l->open, false);
}

// help_with is called with the lock, and gives it up.
static void help_with(loop_t *l) {
    int seat = l->taken++;
    ADD(&pool.offered, -1);
    ADD(&pool.seated, 1);
    ADD(&l->helpers, 1);
    if (l->taken == l->seats) withdraw(l);
    unlock();
    work(l, seat);
    ADD(&pool.seated, -1);
    // The loop may be gone as soon as its count is 0.
    if (ADD(&l->helpers, -1) == 0 && LOAD(&pool.waiting) > 0) {
        lock();
        lux_wake_all(&pool.finished);
        unlock();
    }
}

static void *help(void *unused) {
    for (;;) {
        bool busy = spin(&pool.offered, false);
        lock();
        if (!pool.open && !busy && !pool.stopping) {
            pool.parked++;
            lux_wait(&pool.posted, &pool.lock);
            pool.parked--;
        }
        if (pool.stopping) break;
        if (pool.open) help_with(pool.open);
        else unlock();
    }
    unlock();
    return NULL;
}

// start_loop offers all the seats but the caller's. If a thread cannot be started, there is only less help.
static void start_loop(loop_t *l) {
    divide(l);
    if (l->seats == 1) return;
    lock();
    l->taken = 1, l->open = true;
    *link_to(NULL) = l;
    int offered = ADD(&pool.offered, l->seats - 1);
    while (pool.workers < l->seats - 1 && !pool.stopping && lux_spawn(&pool.threads[pool.workers], help)) pool.workers++;
    int parked = pool.parked, wanted = offered - (pool.workers - parked - LOAD(&pool.seated));
    unlock();
    if (parked > 0 && wanted >= parked) return lux_wake_all(&pool.posted);
    for (int i = 0; i < least(wanted, parked); i++) lux_wake_one(&pool.posted);
}

// finish_loop does what is left, and returns once nobody is in the kernel.
static void finish_loop(loop_t *l) {
    work(l, 0);
    if (LOAD(&l->open)) {
        lock();
        if (l->open) withdraw(l);
        unlock();
    }
    if (spin(&l->helpers, true)) return;
    lock();
    ADD(&pool.waiting, 1);
    while (LOAD(&l->helpers) > 0) lux_wait(&pool.finished, &pool.lock);
    ADD(&pool.waiting, -1);
    unlock();
}

static void stop_workers(void) {
    lock();
    bool first = !pool.stopping;
    pool.stopping = true;
    lux_wake_all(&pool.posted);
    unlock();
    if (!first) return;
    for (int i = 0; i < pool.workers; i++) lux_join(pool.threads[i]);
    lock();
    pool.workers = pool.stopping = 0;
    unlock();
}
