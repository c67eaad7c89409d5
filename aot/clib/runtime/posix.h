// The part of system.h that Linux and macOS share. MONOTONIC is the number of their clock.
#include "system.h"

typedef struct { uint64_t opaque[8]; } attributes_t;

int pthread_mutex_init(mutex_t *, const void *);
int pthread_mutex_trylock(mutex_t *);
int pthread_mutex_lock(mutex_t *);
int pthread_mutex_unlock(mutex_t *);
int pthread_cond_init(condition_t *, const void *);
int pthread_cond_wait(condition_t *, mutex_t *);
int pthread_cond_signal(condition_t *);
int pthread_cond_broadcast(condition_t *);
int pthread_attr_init(attributes_t *);
int pthread_attr_setstacksize(attributes_t *, size_t);
int pthread_attr_destroy(attributes_t *);
int pthread_create(thread_t *, const attributes_t *, void *(*)(void *), void *);
int pthread_join(thread_t, void **);
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void));
int sched_yield(void);
int clock_gettime(int, int64_t[2]);
int64_t sysconf(int);
int64_t write(int, const void *, size_t);

void lux_mutex_init(mutex_t *m) { pthread_mutex_init(m, NULL); }
bool lux_try_lock(mutex_t *m) { return pthread_mutex_trylock(m) == 0; }
void lux_lock(mutex_t *m) { pthread_mutex_lock(m); }
void lux_unlock(mutex_t *m) { pthread_mutex_unlock(m); }
void lux_condition_init(condition_t *c) { pthread_cond_init(c, NULL); }
void lux_wait(condition_t *c, mutex_t *m) { pthread_cond_wait(c, m); }
void lux_wake_one(condition_t *c) { pthread_cond_signal(c); }
void lux_wake_all(condition_t *c) { pthread_cond_broadcast(c); }
void lux_join(thread_t t) { pthread_join(t, NULL); }
void lux_yield(void) { sched_yield(); }
void lux_on_fork(void (*before)(void), void (*parent)(void), void (*child)(void)) { pthread_atfork(before, parent, child); }
void lux_write_error(const char *text, size_t bytes) { write(2, text, bytes); }

bool lux_spawn(thread_t *t, void *(*main)(void *)) {
    attributes_t a;
    if (pthread_attr_init(&a) != 0) return false;
    pthread_attr_setstacksize(&a, STACK_BYTES);
    bool started = pthread_create(t, &a, main, NULL) == 0;
    pthread_attr_destroy(&a);
    return started;
}

int64_t lux_microseconds(void) {
    int64_t now[2];
    clock_gettime(MONOTONIC, now);
    return now[0] * 1000000 + now[1] / 1000;
}
