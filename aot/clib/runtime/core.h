// What the parts of the runtime share with each other, and with the code that package clib generates.
#pragma once

#include "system.h"
#include "types.h"

void *malloc(size_t);
void free(void *);
char *getenv(const char *);
int atoi(const char *);

// A kernel is as package hostcodegen describes it.
typedef void (*kernel_t)(void **buffers, const void *scalars, void *scratch, int64_t begin, int64_t end);

// A script is a kernel that works out what a call must do. Its first buffer holds the call's values:
// a word for each scalar; and for each buffer, whether it is a query, and then each min, extent and
// stride. Its second is the tape, to which it appends records.
typedef struct {
    // level is the least lux_level that runs the kernels.
    int64_t level;
    kernel_t code;
    const kernel_t *kernels;
    // formats are as add_values takes them.
    const char *const *formats;
} script_t;

typedef struct {
    const struct halide_filter_metadata_t *metadata;
    // alignments has one for each argument.
    const int64_t *alignments;
    const void *const *tables;
    int64_t table_count;
    // longest is the most words in one record.
    int64_t longest;
    // scripts answer a bounds query, size the outputs, and then run each plan, best first.
    const script_t *scripts;
} library_t;

enum { QUERY_SCRIPT, SIZE_SCRIPT, FIRST_PLAN };

// A tape starts with this. A slot_t follows for each argument and each table, and then the script's records.
// Those that do not fit are counted, and written over each other just after the header.
// A script that fails with no record of why is not for the layouts of this call.
typedef struct { int64_t used, capacity, failed, threads; } tape_t;

enum kind { FAILURE, KEY, SLOT, LAUNCH, CLEAR_LOG, DECODE_LOG };

typedef struct { int64_t kind, words; } record_t;

typedef struct {
    record_t record;
    int64_t code, format;
    uint64_t values[];
} failure_t;

// The words that follow a KEY record are all that the results of memoized tasks depend on.

typedef struct slot {
    record_t record;
    // bytes is 0 for memory that is not the runtime's. The other fields start as 0, but for the last of a
    // memoized slot, which is INT64_MAX.
    int64_t bytes;
    char *address;
    // offset is in the arena, and last is the place on the tape of the last record that needs the memory.
    int64_t offset, last;
    // above is the next slot in the arena that is in use.
    struct slot *above;
} slot_t;

// A task is a record of one of the last three kinds. After its uses come room for their
// addresses and one more, and then its scalars. A use is twice its slot's place, plus 1 if it writes.
typedef struct {
    record_t record;
    int64_t kernel, count, scratch, forked, memoized, use_count;
    int64_t uses[];
} task_t;

// These are the scalars of DECODE_LOG. The site numbered n has the format first_format + n - 1.
typedef struct { int64_t failures, failure_capacity, prints, print_capacity, first_format; } log_t;

typedef struct {
    char *memory;
    size_t bytes;
} block_t;

typedef struct {
    block_t tape, arena;
    // remembered, if not null, is the script whose KEY record and memoized slots are at the start of the arena.
    const script_t *remembered;
} workspace_t;

typedef struct {
    void (*handle_error)(void *user_context, const char *message);
    void *(*allocate)(void *user_context, size_t bytes);
    void (*deallocate)(void *user_context, void *memory);
    int threads;
} settings_t;

typedef struct {
    size_t length;
    char bytes[1024];
} text_t;

typedef struct {
    const library_t *library;
    const struct halide_filter_argument_t *arguments;
    int count;
    void **argv;
    void *user_context;
    settings_t settings;
    workspace_t workspace;
    const script_t *script;
    int64_t *values, *tape;
    text_t message;
} call_t;

enum { ALIGN = 64, SPARE = 256, MAX_THREADS = 256, MAX_COORDINATE = (1 << 30) - 1 };

#define WORDS(type) ((int64_t)(sizeof(type) / 8))
#define LOAD(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define STORE(p, value) __atomic_store_n(p, value, __ATOMIC_SEQ_CST)
#define ADD(p, value) __atomic_add_fetch(p, value, __ATOMIC_SEQ_CST)
#define SWAP(p, old, value) __atomic_compare_exchange_n(p, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t pad(int64_t n, int64_t multiple) { return (n + multiple - 1) / multiple * multiple; }
