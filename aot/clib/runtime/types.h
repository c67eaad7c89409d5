/* Halide's layouts, for programs that do not have its headers. */
struct halide_buffer_t;

enum { halide_type_int, halide_type_uint, halide_type_float, halide_type_handle, halide_type_bfloat };
enum { halide_buffer_flag_host_dirty = 1, halide_buffer_flag_device_dirty = 2 };

/* A bool is a halide_type_uint of 1 bit, stored as a byte. Lanes is 1. */
typedef struct halide_type_t {
    uint8_t code, bits;
    uint16_t lanes;
} halide_type_t;

/* The stride counts elements. */
typedef struct halide_dimension_t {
    int32_t min, extent, stride;
    uint32_t flags;
} halide_dimension_t;

/* Only the start of the structure, as far as the one function that is called. */
struct halide_device_interface_t {
    void (*unused[4])(void);
    int (*copy_to_host)(void *user_context, struct halide_buffer_t *buffer);
};

/* Host points at the element whose coordinates are the minima. */
typedef struct halide_buffer_t {
    uint64_t device;
    const struct halide_device_interface_t *device_interface;
    uint8_t *host;
    uint64_t flags;
    struct halide_type_t type;
    int32_t dimensions;
    halide_dimension_t *dim;
    void *padding;
} halide_buffer_t;

enum { halide_argument_kind_input_scalar, halide_argument_kind_input_buffer, halide_argument_kind_output_buffer };

struct halide_filter_argument_t {
    const char *name;
    int32_t kind, dimensions;
    struct halide_type_t type;
    /* Each is null, or points at a value of the type. */
    const void *scalar_def, *scalar_min, *scalar_max, *scalar_estimate;
    /* Null, or the min and the extent of each dimension. */
    const int64_t *const *buffer_estimates;
};

struct halide_filter_metadata_t {
    int32_t version, num_arguments;
    const struct halide_filter_argument_t *arguments;
    const char *target, *name;
};

enum {
    halide_error_code_success = 0,
    halide_error_code_generic_error = -1,
    halide_error_code_bad_type = -3,
    halide_error_code_access_out_of_bounds = -4,
    halide_error_code_buffer_allocation_too_large = -5,
    halide_error_code_buffer_extents_too_large = -6,
    halide_error_code_constraints_make_required_region_smaller = -7,
    halide_error_code_constraint_violated = -8,
    halide_error_code_param_too_small = -9,
    halide_error_code_param_too_large = -10,
    halide_error_code_out_of_memory = -11,
    halide_error_code_buffer_argument_is_null = -12,
    halide_error_code_no_device_interface = -19,
    halide_error_code_unaligned_host_ptr = -24,
    halide_error_code_requirement_failed = -27,
    halide_error_code_buffer_extents_negative = -28,
    halide_error_code_host_is_null = -34,
    halide_error_code_host_and_device_dirty = -37,
    halide_error_code_bad_dimensions = -43
};
