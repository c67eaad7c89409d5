// A call's memory. Fresh pages cost more than most pipelines' work on them, so
// what comes from malloc is kept for later calls. What comes from the user's allocator is not.
#include "core.h"

enum { MAX_IDLE = 16 };

static workspace_t idle[MAX_IDLE];
static int idle_count;

static void free_block(const call_t *c, block_t *b) {
    if (b->memory && c->settings.allocate) c->settings.deallocate(c->user_context, b->memory);
    else free(b->memory);
    *b = (block_t){0};
}

static void drop_idle(void) {
    lock();
    for (; idle_count > 0; idle_count--) {
        free(idle[idle_count - 1].tape.memory);
        free(idle[idle_count - 1].arena.memory);
    }
    unlock();
}

static bool has_room(const block_t *b, size_t bytes) { return b->bytes >= bytes + ALIGN; }

// grow gives aligned memory, or null. What the block held may be lost.
static char *grow(const call_t *c, block_t *b, size_t bytes) {
    if (!has_room(b, bytes)) {
        bytes += ALIGN;
        free_block(c, b);
        if (c->settings.allocate) {
            b->memory = c->settings.allocate(c->user_context, bytes);
        } else {
            if (!(b->memory = malloc(bytes))) drop_idle(), b->memory = malloc(bytes);
            if (b->memory) lux_prefer_huge_pages(b->memory, bytes);
        }
        if (!b->memory) return NULL;
        b->bytes = bytes;
    }
    return b->memory + -(uintptr_t)b->memory % ALIGN;
}

// take_workspace is called with the lock.
static void take_workspace(call_t *c) {
    if (!c->settings.allocate && idle_count > 0) c->workspace = idle[--idle_count];
}

static void give_back_workspace(call_t *c) {
    lock();
    bool kept = !c->settings.allocate && idle_count < MAX_IDLE;
    if (kept) idle[idle_count++] = c->workspace;
    unlock();
    if (kept) return;
    free_block(c, &c->workspace.tape);
    free_block(c, &c->workspace.arena);
}

static int out_of_memory(call_t *c, int64_t bytes) { return FAIL(c, out_of_memory, "there is no memory for the %D bytes that the call needs", bytes); }
