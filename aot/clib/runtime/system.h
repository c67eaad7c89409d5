// What the runtime needs of a system and of a processor. No system's headers are
// included, so that one machine compiles the files for all. Nothing here may use `long`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct { uint64_t opaque[8]; } mutex_t;
typedef struct { uint64_t opaque[8]; } condition_t;
typedef void *thread_t;

void lux_mutex_init(mutex_t *);
bool lux_try_lock(mutex_t *);
void lux_lock(mutex_t *);
void lux_unlock(mutex_t *);
void lux_condition_init(condition_t *);
void lux_wait(condition_t *, mutex_t *);
void lux_wake_one(condition_t *);
void lux_wake_all(condition_t *);

// STACK_BYTES is the room for a worker's stack: kernels may keep arrays there.
enum { STACK_BYTES = 8 << 20 };

bool lux_spawn(thread_t *, void *(*main)(void *));
void lux_join(thread_t);
void lux_yield(void);
// lux_on_fork registers what to do before a fork, and after it in the parent and in the child.
void lux_on_fork(void (*before)(void), void (*parent)(void), void (*child)(void));

int lux_processors(void);
int64_t lux_microseconds(void);
void lux_prefer_huge_pages(void *memory, size_t bytes);
void lux_write_error(const char *text, size_t bytes);

// lux_level counts the levels of instructions that the processor has.
int lux_level(void);
// lux_relax is the body of a loop that spins.
void lux_relax(void);
