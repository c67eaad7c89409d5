// Calls the libraries as a program that was written for Halide's would. Their headers come first, which is the harder order.
#include "blur.h"
#include "mix.h"

#include "HalideBuffer.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>

using Halide::Runtime::Buffer;

#define CHECK(cond) ((cond) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #cond), exit(1)))

constexpr int W = 157, H = 93, GAIN = 3;

template <typename T> Buffer<T> load(const char *name, std::vector<int> extents) {
    Buffer<T> b(extents);
    CHECK(std::ifstream(name, std::ios::binary).read((char *)b.data(), b.size_in_bytes()).good());
    return b;
}

template <typename T> void check_same(const Buffer<T> &got, const Buffer<T> &want) {
    got.for_each_element([&](const int *at) { CHECK(got(at) == want(at)); });
}

int main() {
    auto in = load<uint8_t>("mix.in", {W, H, 3}), want = load<uint8_t>("mix.out", {W, H, 3});
    auto out = Buffer<uint8_t>::make_interleaved(W, H, 3);
    CHECK(mix(nullptr, in, GAIN, out) == halide_error_code_success && out.host_dirty());
    check_same(out, want);

    auto gray = load<uint16_t>("blur.in", {W, H}), blurred = load<uint16_t>("blur.out", {W - 2, H - 2});
    Buffer<uint16_t> tile(20, 10), needed(nullptr, 0, 0);
    tile.set_min(30, 40);
    CHECK(blur(needed, tile) == 0 && needed.dim(0).min() == 30 && needed.width() == 22 && needed.height() == 12);
    needed.allocate();
    needed.copy_from(gray);
    CHECK(blur(needed, tile) == 0);
    check_same(tile, blurred);

    static halide_device_interface_t device;
    device.copy_to_host = [](void *, halide_buffer_t *b) { return Buffer<uint8_t>(b->host, W, H, 3).copy_from(load<uint8_t>("mix.in", {W, H, 3})), 0; };
    Buffer<uint8_t> stale(W, H, 3);
    halide_buffer_t elsewhere = *stale.raw_buffer();
    elsewhere.device = 1, elsewhere.device_interface = &device, elsewhere.flags = halide_buffer_flag_device_dirty;
    out.fill(0);
    CHECK(mix(nullptr, &elsewhere, GAIN, out) == 0 && !elsewhere.device_dirty());
    check_same(out, want);

    const halide_filter_argument_t &gain = mix_metadata()->arguments[2];
    CHECK(gain.type == halide_type_of<int32_t>() && gain.scalar_max->u.i32 == 9);
    mix_set_error_handler([](void *, const char *message) { throw std::runtime_error(message); });
    try {
        mix(nullptr, gray, GAIN, out);
    } catch (const std::runtime_error &e) {
        puts(std::string(e.what()).find("3 dimensions") != std::string::npos ? "passed" : e.what());
    }
}
