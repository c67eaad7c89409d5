// Messages. The C library's printf is not used, as Windows has none that every linker finds.
#include "core.h"

// add_char drops what does not fit, and leaves room for a newline and a 0.
static void add_char(text_t *t, char c) {
    if (t->length < sizeof t->bytes - 2) t->bytes[t->length++] = c;
    t->bytes[t->length] = 0;
}

static void add_string(text_t *t, const char *s) {
    while (*s) add_char(t, *s++);
}

static void add_unsigned(text_t *t, uint64_t n) {
    if (n >= 10) add_unsigned(t, n / 10);
    add_char(t, (char)('0' + n % 10));
}

static void add_signed(text_t *t, int64_t n) {
    if (n < 0) add_char(t, '-');
    add_unsigned(t, n < 0 ? -(uint64_t)n : (uint64_t)n);
}

static double scaled(double x, int tens) {
    for (; tens > 22; tens -= 22) x *= 1e22;
    for (; tens < -22; tens += 22) x /= 1e22;
    double power = 1;
    for (int i = 0; i < tens || i < -tens; i++) power *= 10;
    return tens < 0 ? x / power : x * power;
}

// add_decimal writes n times a power of ten.
static void add_decimal(text_t *t, uint64_t n, int tens) {
    for (; n % 10 == 0; n /= 10) tens++;
    char digits[20];
    int count = 0;
    for (; n > 0; n /= 10) digits[count++] = (char)('0' + n % 10);
    int exponent = tens + count - 1;
    bool plain = exponent >= -4 && exponent < 21;
    if (!plain) tens = 1 - count;
    for (int place = (int)most(tens + count - 1, 0); place >= least(tens, 0); place--) {
        if (place == -1) add_char(t, '.');
        add_char(t, place >= tens && place < tens + count ? digits[place - tens] : '0');
    }
    if (plain) return;
    add_char(t, 'e');
    add_signed(t, exponent);
}

// add_float writes the fewest digits that tell a float32 from the others, or up to 15 of a float64.
static void add_float(text_t *t, double x, bool single) {
    if (x < 0) add_char(t, '-'), x = -x;
    if (x == 0 || !__builtin_isfinite(x)) return add_string(t, x == 0 ? "0" : x > 0 ? "Inf" : "NaN");
    int first = 308;
    while (scaled(x, -first) < 1) first--;
    for (int tens = first;; tens--) {
        uint64_t n = (uint64_t)(scaled(x, -tens) + 0.5);
        double back = scaled((double)n, tens);
        if (tens == first - 14 || (single ? (float)back : back) == x) return add_decimal(t, n, tens);
    }
}

static float as_float(uint32_t bits) { return (union { uint32_t bits; float value; }){bits}.value; }

static float from_half(uint32_t bits) {
    uint32_t size = (bits & 0x7fff) << 13;
    float value = (bits & 0x7c00) == 0x7c00 ? as_float(size | 0x7f800000) : as_float(size) * 0x1p112f;
    return bits & 0x8000 ? -value : value;
}

static bool is_wide(char verb) { return verb >= 'A' && verb <= 'Z'; }

// add_value writes bits as a verb says. A capital takes 64 of them.
static void add_value(text_t *t, char verb, uint64_t bits) {
    switch (verb) {
    case 'S': return add_string(t, (const char *)bits);
    case 't': return add_string(t, bits ? "true" : "false");
    case 'd': return add_signed(t, (int32_t)bits);
    case 'D': return add_signed(t, (int64_t)bits);
    case 'h': return add_float(t, from_half((uint32_t)bits), true);
    case 'b': return add_float(t, as_float((uint32_t)bits << 16), true);
    case 'f': return add_float(t, as_float((uint32_t)bits), true);
    case 'F': return add_float(t, (union { uint64_t bits; double value; }){bits}.value, false);
    default: return add_unsigned(t, bits);
    }
}

// add_values writes a format, in which % precedes a verb or another %, and gives the end of the values.
// Each takes 8 bytes; but if they are packed, those whose verb is not a capital take 4.
static const void *add_values(text_t *t, const char *format, const void *values, bool packed) {
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            add_char(t, *format);
            continue;
        }
        uint64_t bits = 0;
        size_t size = packed && !is_wide(*format) ? 4 : 8;
        __builtin_memcpy(&bits, values, size);
        add_value(t, *format, bits);
        values = (const char *)values + size;
    }
    return values;
}

static void write_line(text_t *t) {
    t->bytes[t->length] = '\n';
    lux_write_error(t->bytes, t->length + 1);
}

static text_t *new_message(call_t *c) {
    c->message.length = 0;
    add_string(&c->message, c->library->metadata->name);
    add_string(&c->message, ": ");
    return &c->message;
}

// FAIL sets a call's message and gives the error's code. The values are integers, or strings passed through NAME.
#define FAIL(c, code, format, ...) (add_values(new_message(c), format, (int64_t[]){0, __VA_ARGS__} + 1, false), halide_error_code_##code)
#define NAME(string) ((int64_t)(string))
