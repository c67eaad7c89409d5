// Linked with one Halide pipeline: holds its buffers, and times it out of Python's reach.
// Every exported function that returns an int returns 0, or sets peer_error.

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "HalideRuntime.h"

#ifdef DEVICE_INTERFACE
const struct halide_device_interface_t *DEVICE_INTERFACE(void);
#endif

int pipeline_argv(void **arguments);
const struct halide_filter_metadata_t *pipeline_metadata(void);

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

const char *peer_error(void) {
    return first_error;
}

// Gives the scalar arguments their defaults. They are still read at run time.
void peer_init(void) {
    halide_set_error_handler(keep_error);
    halide_reuse_device_allocations(NULL, true);
    const struct halide_filter_metadata_t *metadata = pipeline_metadata();
    for (int i = 0; i < metadata->num_arguments; i++) {
        arguments[i] = (void *)metadata->arguments[i].scalar_estimate;
    }
}

static int make_resident(halide_buffer_t *buffer) {
#ifdef DEVICE_INTERFACE
    return halide_copy_to_device(NULL, buffer, DEVICE_INTERFACE());
#else
    return 0;
#endif
}

// Binds the next buffer argument, inputs first. Extents and strides run from x outwards.
int peer_bind(uint8_t *host, const int32_t *extents, const int32_t *strides) {
    int i = 0;
    while (arguments[i]) {
        i++;
    }
    const struct halide_filter_argument_t *argument = &pipeline_metadata()->arguments[i];
    for (int d = 0; d < argument->dimensions; d++) {
        shapes[i][d] = (halide_dimension_t){.extent = extents[d], .stride = strides[d]};
    }
    buffers[i] = (halide_buffer_t){
        .host = host, .type = argument->type, .dimensions = argument->dimensions, .dim = shapes[i]};
    if (argument->kind == halide_argument_kind_output_buffer) {
        output = &buffers[i];
    } else {
        buffers[i].flags = halide_buffer_flag_host_dirty;
    }
    arguments[i] = &buffers[i];
    return make_resident(&buffers[i]);
}

static int run(void) {
    int status = pipeline_argv(arguments);
    return status || !output->device ? status : halide_device_sync(NULL, output);
}

static double now_ms(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

int peer_time(int runs, double *ms) {
    int status = 0;
    for (int i = 0; i < runs && !status; i++) {
        double start = now_ms();
        status = run();
        ms[i] = now_ms() - start;
    }
    return status;
}

int peer_fetch(void) {
    return halide_copy_to_host(NULL, output);
}
