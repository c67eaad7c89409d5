// Linked with the schedules of one Halide program: holds its buffers, and times it without Python.
// An exported function that returns an int returns 0, or leaves a message in peer_error.

#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "HalideRuntime.h"

#ifdef DEVICE_INTERFACE
const struct halide_device_interface_t *DEVICE_INTERFACE(void);
#endif

// The schedules share one signature.
const struct halide_filter_metadata_t *schedule0_metadata(void);
typedef int (*schedule_t)(void **arguments);

enum { MAX_ARGUMENTS = 32, MAX_RANK = 4 };

static void *arguments[MAX_ARGUMENTS];
static halide_dimension_t shapes[MAX_ARGUMENTS][MAX_RANK];
static halide_buffer_t buffers[MAX_ARGUMENTS];
static halide_buffer_t *output;
static char first_error[1024];

// Replaces Halide's handler, which aborts.
static void keep_error(void *context, const char *message) {
    if (!first_error[0]) {
        snprintf(first_error, sizeof first_error, "%s", message);
    }
}

static void print_nothing(void *context, const char *message) {
}

// Returns the first error since the last call.
const char *peer_error(void) {
    static char taken[sizeof first_error];
    strcpy(taken, first_error);
    first_error[0] = 0;
    return taken;
}

// Halide mallocs its intermediates in every run. Left alone, glibc would return the large
// ones to the system, and each run would pay for their page faults.
static void reuse_host_allocations(void) {
#ifdef M_MMAP_MAX
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}

// A scalar argument is passed its estimate, which the compiled code knows nothing of.
void peer_init(void) {
    halide_set_error_handler(keep_error);
    halide_set_custom_print(print_nothing);
    halide_reuse_device_allocations(NULL, true);
    reuse_host_allocations();
    const struct halide_filter_metadata_t *metadata = schedule0_metadata();
    for (int i = 0; i < metadata->num_arguments; i++) {
        arguments[i] = (void *)metadata->arguments[i].scalar_estimate;
    }
}

static int upload(halide_buffer_t *buffer) {
#ifdef DEVICE_INTERFACE
    buffer->flags = halide_buffer_flag_host_dirty;
    return halide_copy_to_device(NULL, buffer, DEVICE_INTERFACE());
#else
    return 0;
#endif
}

static int download(halide_buffer_t *buffer) {
    return halide_copy_to_host(NULL, buffer);
}

// Allocates and copies rows with their padding. Without the last row's, Halide 21 on
// Vulkan loses the end of a buffer.
static int with_padding(int (*transfer)(halide_buffer_t *), halide_buffer_t *buffer) {
    if (buffer->dimensions < 2) {
        return transfer(buffer);
    }
    int32_t width = buffer->dim[0].extent;
    buffer->dim[0].extent = buffer->dim[1].stride;
    int status = transfer(buffer);
    buffer->dim[0].extent = width;
    return status;
}

// Binds the next buffer argument, inputs first. Extents and strides run from x outwards.
int peer_bind(uint8_t *host, const int32_t *extents, const int32_t *strides) {
    int i = 0;
    while (arguments[i]) {
        i++;
    }
    const struct halide_filter_argument_t *argument = &schedule0_metadata()->arguments[i];
    for (int d = 0; d < argument->dimensions; d++) {
        shapes[i][d] = (halide_dimension_t){.extent = extents[d], .stride = strides[d]};
    }
    buffers[i] = (halide_buffer_t){
        .host = host, .type = argument->type, .dimensions = argument->dimensions, .dim = shapes[i]};
    if (argument->kind == halide_argument_kind_output_buffer) {
        output = &buffers[i];
    }
    arguments[i] = &buffers[i];
    return with_padding(upload, &buffers[i]);
}

static int run(schedule_t schedule) {
    int status = schedule(arguments);
    return status || !output->device ? status : halide_device_sync(NULL, output);
}

static double now_ms(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

int peer_time(schedule_t schedule, int runs, double *ms) {
    int status = 0;
    for (int i = 0; i < runs && !status; i++) {
        double start = now_ms();
        status = run(schedule);
        ms[i] = now_ms() - start;
    }
    return status;
}

int peer_fetch(void) {
    return with_padding(download, output);
}

// Spoils the output, so that a run which leaves part of it unwritten cannot pass for correct.
int peer_scribble(void) {
    const halide_dimension_t *outer = &output->dim[output->dimensions - 1];
    memset(output->host, 0xa5, (size_t)outer->extent * outer->stride * (output->type.bits / 8));
    return with_padding(upload, output);
}
