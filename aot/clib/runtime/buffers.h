// The caller's buffers: checks, fetching from a device, and copies of inputs that an output would overwrite.
#include "core.h"

// buffer_of is null for a scalar.
static halide_buffer_t *buffer_of(const call_t *c, int i) { return c->arguments[i].kind == halide_argument_kind_input_scalar ? NULL : c->argv[i]; }

static bool is_output(const call_t *c, int i) { return c->arguments[i].kind == halide_argument_kind_output_buffer; }
static bool is_query(const halide_buffer_t *b) { return !b->host && !b->device; }
static int64_t bytes_of(halide_type_t t) { return (t.bits + 7) / 8; }

static bool is_empty(const halide_buffer_t *b) {
    for (int d = 0; d < b->dimensions; d++) {
        if (b->dim[d].extent == 0) return true;
    }
    return false;
}

// A reach gives the distances in bytes from host to a buffer's lowest byte, and to just past its highest.
typedef struct { int64_t low, high; } reach_t;

static reach_t reach_of(const halide_buffer_t *b) {
    if (is_empty(b)) return (reach_t){0, 0};
    reach_t r = {0, 1};
    for (int d = 0; d < b->dimensions; d++) {
        int64_t far = (int64_t)b->dim[d].stride * (b->dim[d].extent - 1);
        // Any limit that is past the greatest span would do, to keep the sums from overflowing.
        *(far < 0 ? &r.low : &r.high) += most(least(far, UINT32_MAX), -(int64_t)UINT32_MAX);
    }
    return (reach_t){r.low * bytes_of(b->type), r.high * bytes_of(b->type)};
}

static const char *family_of(halide_type_t t) {
    static const char names[][8] = {"int", "uint", "float", "handle", "bfloat"};
    return t.code <= halide_type_bfloat ? names[t.code] : "unknown";
}

// check_shape is all that is asked of a buffer in a bounds query.
static int check_shape(call_t *c, int i) {
    const struct halide_filter_argument_t *a = &c->arguments[i];
    const halide_buffer_t *b = c->argv[i];
    if (!b) return FAIL(c, buffer_argument_is_null, "%S: its buffer is null", NAME(a->name));
    if (b->dimensions != a->dimensions) return FAIL(c, bad_dimensions, "%S: it has %d dimensions, but the buffer has %d", NAME(a->name), a->dimensions, b->dimensions);
    if (!b->dim && a->dimensions > 0) return FAIL(c, bad_dimensions, "%S: the buffer's dim is null", NAME(a->name));
    for (int d = 0; d < b->dimensions; d++) {
        int64_t first = b->dim[d].min, last = first + b->dim[d].extent - 1;
        if (b->dim[d].extent < 0) return FAIL(c, buffer_extents_negative, "%S: its extent in dimension %d is %d", NAME(a->name), d, b->dim[d].extent);
        if (first < -MAX_COORDINATE || last > MAX_COORDINATE)
            return FAIL(c, buffer_extents_too_large, "%S: its coordinates in dimension %d, %D..%D, are past the limit of ±%d", NAME(a->name), d, first, last, MAX_COORDINATE);
    }
    if (!is_query(b) && (b->type.code != a->type.code || b->type.bits != a->type.bits || b->type.lanes != 1))
        return FAIL(c, bad_type, "%S: it takes %S%d, but the buffer holds %S%d in %d lane(s)", NAME(a->name), NAME(family_of(a->type)), a->type.bits,
                    NAME(family_of(b->type)), b->type.bits, b->type.lanes);
    return 0;
}

static int check_memory(call_t *c, int i) {
    const halide_buffer_t *b = c->argv[i];
    int64_t name = NAME(c->arguments[i].name), alignment = c->library->alignments[i];
    reach_t r = reach_of(b);
    if ((r.high - r.low) / bytes_of(b->type) > INT32_MAX) return FAIL(c, buffer_allocation_too_large, "%S: it spans over %d elements; run the pipeline on crops of it", name, INT32_MAX);
    if (!b->host) return FAIL(c, host_is_null, "%S: it has no host memory", name);
    if ((uintptr_t)b->host % (uintptr_t)alignment != 0) return FAIL(c, unaligned_host_ptr, "%S: its first element must be aligned to %D bytes", name, alignment);
    if (b->flags & halide_buffer_flag_device_dirty) {
        if (b->flags & halide_buffer_flag_host_dirty) return FAIL(c, host_and_device_dirty, "%S: it is marked as newer both on the host and on a device", name);
        if (!b->device_interface) return FAIL(c, no_device_interface, "%S: it is newer on a device, but has no device_interface", name);
    }
    if (!is_output(c, i) || is_empty(b)) return 0;
    for (int d = 0; d < b->dimensions; d++) {
        if (b->dim[d].stride == 0 && b->dim[d].extent > 1) return FAIL(c, constraint_violated, "%S: an output cannot have a stride of 0, as in dimension %d", name, d);
    }
    for (int j = 0; j < i; j++) {
        if (is_output(c, j) && buffer_of(c, j)->host == b->host && !is_empty(buffer_of(c, j)))
            return FAIL(c, constraint_violated, "%S: it shares memory with %S, which is another output", name, NAME(c->arguments[j].name));
    }
    return 0;
}

// fetch takes outputs too, since that is what waits for the device to finish with them.
static int fetch(call_t *c, int i) {
    halide_buffer_t *b = c->argv[i];
    if (!(b->flags & halide_buffer_flag_device_dirty)) return 0;
    int code = b->device_interface->copy_to_host(c->user_context, b);
    if (code != 0) (void)FAIL(c, success, "%S: copying it from its device failed with error %d", NAME(c->arguments[i].name), code);
    else b->flags &= ~(uint64_t)halide_buffer_flag_device_dirty;
    return code;
}

static int each_buffer(call_t *c, int (*visit)(call_t *, int)) {
    int code = 0;
    for (int i = 0; i < c->count && code == 0; i++) {
        if (c->arguments[i].kind != halide_argument_kind_input_scalar) code = visit(c, i);
    }
    return code;
}

// is_in_the_way reports whether an argument is an input whose span meets an output's.
static bool is_in_the_way(const call_t *c, int i) {
    const halide_buffer_t *in = buffer_of(c, i);
    if (!in || is_output(c, i) || is_empty(in)) return false;
    reach_t a = reach_of(in);
    for (int j = 0; j < c->count; j++) {
        if (!is_output(c, j)) continue;
        reach_t b = reach_of(buffer_of(c, j));
        int64_t distance = (intptr_t)buffer_of(c, j)->host - (intptr_t)in->host;
        if (b.low < b.high && a.low < distance + b.high && distance + b.low < a.high) return true;
    }
    return false;
}

// copy_runs copies a run of bytes at each point of some dimensions, which are given as bits.
static void copy_runs(const halide_buffer_t *b, uint32_t dims, int64_t run, char *to, const char *from) {
    if (dims == 0) return (void)__builtin_memcpy(to, from, (size_t)run);
    int d = 31 - __builtin_clz(dims);
    for (int64_t i = 0, step = b->dim[d].stride * bytes_of(b->type); i < b->dim[d].extent; i++) copy_runs(b, dims ^ 1u << d, run, to + i * step, from + i * step);
}

// copy_elements keeps the strides, and reads nothing between the elements.
static void copy_elements(const halide_buffer_t *b, char *to) {
    uint32_t dims = (1u << b->dimensions) - 1;
    int64_t run = 1;
    for (int d = 0; d < b->dimensions; d++) {
        if (dims >> d & 1 && b->dim[d].stride == run) run *= b->dim[d].extent, dims ^= 1u << d, d = -1;
    }
    copy_runs(b, dims, run * bytes_of(b->type), to, (const char *)b->host);
}
