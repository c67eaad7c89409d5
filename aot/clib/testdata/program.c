/* Uses two generated libraries as an application would. It runs in a folder that has the evaluator's results. */
#include "blur.h"
#include "mix.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

enum { W = 157, H = 93, C = 3, N = W * H * C, GAIN = 3, CALLERS = 6 };

#define CHECK(cond) ((cond) ? (void)0 : (fprintf(stderr, "line %d: %s; the last message was: %s\n", __LINE__, #cond, message), exit(1)))
#define REFUSES(call, code, words) (message[0] = 0, CHECK((call) == halide_error_code_##code), CHECK(strstr(message, words)))

static char message[1024];
static uint8_t mix_in[N], mix_want[N];
static uint16_t blur_in[W * H], blur_want[(W - 2) * (H - 2)];
static int context;

static void keep_message(void *user_context, const char *text) { snprintf(message, sizeof message, "%s", text); }

static void read_file(const char *name, void *to, size_t bytes) {
    FILE *f = fopen(name, "rb");
    CHECK(f && fread(to, 1, bytes, f) == bytes);
    fclose(f);
}

typedef struct {
    halide_buffer_t b;
    halide_dimension_t dim[3];
    uint8_t memory[2 * N];
} image_t;

static uint8_t *at(const image_t *m, int i) { return m->b.host + i % W * m->dim[0].stride + i / W % H * m->dim[1].stride + i / (W * H) * m->dim[2].stride; }

/* Planar, RGB, RGBA with a gap, upside down, and transposed. */
static const int layouts[][4] = {{1, W, W * H}, {3, 3 * W, 1}, {4, 4 * W + 8, 1}, {1, -W, W * H, W * (H - 1)}, {H, 1, W * H}};
enum { PLANAR, RGB, LAYOUTS = 5 };

static image_t *new_image(int layout, const uint8_t *values) {
    image_t *m = calloc(1, sizeof *m);
    for (int d = 0; d < 3; d++) m->dim[d] = (halide_dimension_t){0, (int[]){W, H, C}[d], layouts[layout][d], 0};
    m->b = (halide_buffer_t){.host = m->memory + layouts[layout][3], .type = {halide_type_uint, 8, 1}, .dimensions = 3, .dim = m->dim};
    for (int i = 0; values && i < N; i++) *at(m, i) = values[i];
    return m;
}

/* holds frees an image, which must have zeros between its elements. */
static bool holds(image_t *m, const uint8_t *values) {
    bool same = true;
    for (int i = 0; i < N; i++) same &= *at(m, i) == (values ? values[i] : 0), *at(m, i) = 0;
    for (int i = 0; i < 2 * N; i++) same &= m->memory[i] == 0;
    free(m);
    return same;
}

static void run_mix(int from, int to) {
    image_t *in = new_image(from, mix_in), *out = new_image(to, NULL);
    CHECK(mix(&context, &in->b, GAIN, &out->b) == 0);
    CHECK(out->b.flags == halide_buffer_flag_host_dirty && in->b.flags == 0);
    CHECK(holds(out, mix_want) && holds(in, mix_in));
}

static halide_buffer_t gray(uint16_t *host, halide_dimension_t *dim) {
    return (halide_buffer_t){.host = (uint8_t *)host, .type = {halide_type_uint, 16, 1}, .dimensions = 2, .dim = dim};
}

static void run_blur(void) {
    halide_dimension_t in_dim[] = {{0, W, 1, 0}, {0, H, W, 0}}, out_dim[2] = {{0}};
    halide_buffer_t in = gray(blur_in, in_dim), out = gray(NULL, out_dim);
    CHECK(blur_size_outputs(&in, &out) == 0);
    CHECK(out_dim[0].extent == W - 2 && out_dim[1].extent == H - 2 && out_dim[1].stride == W - 2);
    out.host = malloc(sizeof blur_want);
    CHECK(blur_argv((void *[]){&in, &out}) == 0 && memcmp(out.host, blur_want, sizeof blur_want) == 0);
    free(out.host);
}

static void test_layouts(void) {
    for (int i = 0; i < LAYOUTS * LAYOUTS; i++) run_mix(i / LAYOUTS, i % LAYOUTS);
    for (int i = 0; i < LAYOUTS; i++) {
        image_t *m = new_image(i, mix_in);
        CHECK(mix(&context, &m->b, GAIN, &m->b) == 0 && holds(m, mix_want));
    }
}

static void test_bounds_query(void) {
    uint16_t tile[20 * 10] = {0};
    halide_dimension_t in_dim[2] = {{0}}, out_dim[] = {{30, 20, 1, 0}, {40, 10, 20, 0}};
    halide_buffer_t in = {.dimensions = 2, .dim = in_dim}, out = gray(tile, out_dim);
    CHECK(blur(&in, &out) == 0 && out.flags == 0 && tile[0] == 0);
    CHECK(memcmp(in_dim, (halide_dimension_t[]){{30, 22, 1, 0}, {40, 12, 22, 0}}, sizeof in_dim) == 0 && in.type.bits == 16);
    in.host = (uint8_t *)&blur_in[40 * W + 30], in_dim[1].stride = W;
    CHECK(blur(&in, &out) == 0);
    for (int i = 0; i < 200; i++) CHECK(tile[i] == blur_want[(40 + i / 20) * (W - 2) + 30 + i % 20]);
    in_dim[0].extent--;
    REFUSES(blur(&in, &out), access_out_of_bounds, "blur: in: the input is too small: it covers [30..50, 40..51], but [30..51, 40..51] is needed");
    out_dim[1].extent = 0;
    CHECK(blur(&in, &out) == 0);
}

static int copy_to_host(void *user_context, halide_buffer_t *b) {
    CHECK(user_context == &context);
    if (b->device == 2) return -14;
    memcpy(b->host, mix_in, N);
    b->flags = 0;
    return 0;
}

static void test_device(void) {
    struct halide_device_interface_t device = {.copy_to_host = copy_to_host};
    image_t *in = new_image(PLANAR, NULL), *out = new_image(PLANAR, NULL);
    in->b.device = 2, in->b.flags = halide_buffer_flag_device_dirty;
    REFUSES(mix(&context, &in->b, GAIN, &out->b), no_device_interface, "in: it is newer on a device");
    in->b.device_interface = &device;
    CHECK(mix(&context, &in->b, GAIN, &out->b) == -14 && out->b.flags == 0);
    in->b.device = 1, in->b.flags |= halide_buffer_flag_host_dirty;
    REFUSES(mix(&context, &in->b, GAIN, &out->b), host_and_device_dirty, "in: ");
    in->b.flags = halide_buffer_flag_device_dirty;
    CHECK(mix(&context, &in->b, GAIN, &out->b) == 0 && holds(out, mix_want) && holds(in, mix_in));
}

/* WITH checks a refusal after one change to good arguments. */
#define WITH(change, code, words)                                              \
    do {                                                                       \
        image_t *in = new_image(PLANAR, mix_in), *out = new_image(RGB, NULL); \
        halide_buffer_t *given = &in->b;                                       \
        int32_t gain = GAIN;                                                   \
        change;                                                                \
        REFUSES(mix(&context, given, gain, &out->b), code, words);             \
        out->dim[0].stride = 3;                                                \
        CHECK(out->b.flags == 0 && holds(out, NULL));                          \
        free(in);                                                              \
    } while (0)

static void test_refusals(void) {
    WITH(given = NULL, buffer_argument_is_null, "mix: in: ");
    WITH(in->b.dimensions = 2, bad_dimensions, "in: it has 3 dimensions, but the buffer has 2");
    WITH(in->b.type.code = halide_type_int, bad_type, "in: it takes uint8, but the buffer holds int8");
    WITH(in->dim[1].extent = -1, buffer_extents_negative, "in: its extent in dimension 1 is -1");
    WITH(in->dim[0].min = INT32_MAX, buffer_extents_too_large, "2147483647..2147483803");
    WITH(in->dim[1].stride = INT32_MAX, buffer_allocation_too_large, "in: it spans");
    WITH((in->b.host = NULL, in->b.device = 1), host_is_null, "in: ");
    WITH(in->dim[2].extent = 2, constraint_violated, "is 2, but");
    WITH(out->dim[0].stride = 0, constraint_violated, "out: an output cannot have a stride of 0");
    WITH(gain = -1, param_too_small, "gain: -1 is outside its range, 0 to 9");
    WITH(gain = 10, param_too_large, "gain: 10 is outside");
    image_t *in = new_image(PLANAR, mix_in), *out = new_image(PLANAR, NULL);
    REFUSES(mix(&context, &in->b, 7, &out->b), requirement_failed, ": 100% unlucky: 7, 0.7, true");
    free(in), free(out);
}

static int allowed, live;

static void *allocate(void *user_context, size_t bytes) {
    CHECK(user_context == &context);
    return allowed-- > 0 ? (live++, (char *)malloc(bytes + 1) + 1) : NULL;
}

static void deallocate(void *user_context, void *memory) { live--, free((char *)memory - 1); }

static void test_failing_allocations(void) {
    mix_set_allocator(allocate, deallocate);
    int failures = 0;
    for (;; failures++) {
        image_t *in = new_image(RGB, mix_in), *out = new_image(RGB, NULL);
        allowed = failures;
        int code = mix(&context, &in->b, GAIN, &out->b);
        CHECK(live == 0 && holds(in, mix_in) && holds(out, code == 0 ? mix_want : NULL));
        if (code == 0) break;
        CHECK(code == halide_error_code_out_of_memory && strstr(message, "no memory"));
    }
    CHECK(failures >= 2);
    mix_set_allocator(NULL, NULL);
}

static void *call_both(void *number) {
    for (int i = 0; i < 10; i++) {
        run_mix(((size_t)number + i) % LAYOUTS, i % 2);
        run_blur();
        if (!number) mix_release();
    }
    return NULL;
}

static void test_threads(int threads) {
    pthread_t callers[CALLERS];
    mix_set_num_threads(threads), blur_set_num_threads(threads);
    CHECK(mix_set_num_threads(threads) == threads);
    for (size_t i = 0; i < CALLERS; i++) CHECK(pthread_create(&callers[i], NULL, call_both, (void *)i) == 0);
    for (size_t i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
}

static void test_fork(void) {
#if !defined(_WIN32) && !defined(EMULATED)
    int status;
    run_blur();
    if (fork() == 0) run_blur(), blur_release(), _exit(0);
    CHECK(wait(&status) > 0 && status == 0);
#endif
}

static void test_metadata(void) {
    const struct halide_filter_metadata_t *m = mix_metadata();
    CHECK(m->version == 1 && m->num_arguments == 4 && strcmp(m->name, "mix") == 0 && strcmp(m->arguments[0].name, "__user_context") == 0);
    const struct halide_filter_argument_t *in = &m->arguments[1], *gain = &m->arguments[2];
    CHECK(in->kind == halide_argument_kind_input_buffer && in->dimensions == 3 && *in->buffer_estimates[3] == 480);
    CHECK(strcmp(gain->name, "gain") == 0 && gain->type.bits == 32 && *(const int32_t *)gain->scalar_max == 9 && !gain->scalar_estimate);
}

int main(void) {
    read_file("mix.in", mix_in, sizeof mix_in), read_file("mix.out", mix_want, sizeof mix_want);
    read_file("blur.in", blur_in, sizeof blur_in), read_file("blur.out", blur_want, sizeof blur_want);
    mix_set_error_handler(keep_message), blur_set_error_handler(keep_message);
    test_layouts();
    test_bounds_query();
    test_device();
    test_refusals();
    test_failing_allocations();
    test_threads(1);
    test_threads(5);
    test_fork();
    test_metadata();
    mix_release(), blur_release();
    puts("passed");
    return 0;
}
