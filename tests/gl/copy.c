/* The copy path on EGL, byte for byte, with whatever drives OpenGL and OpenCL. */
#include "gl/fixture.h"

static const int numbers[] = {1, -2, 3, 4, 5}, doubled[] = {2, -4, 6, 8, 10}, zeros[5];

static void double_it(cl_mem memory)
{
    kiln_gl_acquire(k, &memory, 1);
    kiln_run(k, kernel_named("twice"), kiln_1d(COUNT_OF(numbers)), memory);
    kiln_gl_release(k, &memory, 1);
    assert_fine(k);
}

static void created_buffer_has_its_data_and_then_the_kernels(void **state)
{
    (void)state;
    cl_mem empty = kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = sizeof zeros)),
           full = kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.type = KILN_INT, .count = 5,
                                                                  .data = numbers,
                                                                  .usage = GL_STREAM_COPY));
    assert_fine(k);
    assert_false(kiln_gl_is_sharing(k));
    assert_int_equal(kiln_buffer_type(k, full), KILN_INT);
    check_buffer(kiln_gl_describe(k, empty)->name, zeros, sizeof zeros);
    GLuint name = kiln_gl_describe(k, full)->name;
    GLint usage = 0;
    glGetNamedBufferParameteriv(name, GL_BUFFER_USAGE, &usage);
    assert_int_equal(usage, GL_STREAM_COPY);
    double_it(full);
    check_buffer(name, doubled, sizeof doubled);
}

static void buffer_of_any_storage_goes_both_ways(void **state)
{
    (void)state;
    const GLbitfield both = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT,
                     lasting = both | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT,
                     kinds[] = {0, GL_MAP_READ_BIT, GL_MAP_WRITE_BIT, both, lasting};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        GLuint name = 0;
        glCreateBuffers(1, &name);
        glNamedBufferStorage(name, sizeof numbers, numbers, kinds[i]);
        cl_mem memory = kiln_gl_wrap_buffer(k, name, KILN_INT, CL_MEM_READ_WRITE);
        void *mapped =
            kinds[i] == lasting ? glMapNamedBufferRange(name, 0, sizeof numbers, lasting) : NULL;
        double_it(memory);
        check_buffer(name, doubled, sizeof doubled);
        if (!mapped)
            continue;
        glFinish();
        assert_memory_equal(mapped, doubled, sizeof doubled);
        memcpy(mapped, numbers, sizeof numbers);
        double_it(memory);
        check_buffer(name, doubled, sizeof doubled);
    }
}

static void kernel_reads_what_was_rendered_and_writes_what_is_drawn(void **state)
{
    (void)state;
    check_frame_through_kernel();
}

static void out_of_order_queue_keeps_the_kernel_between_the_copies(void **state)
{
    (void)state;
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    check_frame_through_kernel();
}

#define WIDTH 7
#define HEIGHT 3
#define MOST_BYTES (WIDTH * HEIGHT * 16)

struct format {
    GLenum internal, layout, channel;
    cl_image_format image;
};

/* No byte is 0x78 to 0x87 or above 0xF7, and none is under 8: so there is no NaN, no subnormal and
 * no second spelling of -1, all of which OpenGL may change. */
static void invent(uint8_t *bytes, uint64_t seed)
{
    for (int i = 0; i < MOST_BYTES; i++)
        bytes[i] = (uint8_t)(8 + random_below(&seed, 0x70) + 0x80 * random_below(&seed, 2));
}

/* `texture` has the contents at `level`, and exchanges them with `renderbuffer` if there is one. */
static void check_exchange(struct format format, GLuint texture, int level, GLuint renderbuffer)
{
    uint8_t first[MOST_BYTES], second[MOST_BYTES], found[MOST_BYTES] = {0};
    size_t size = kiln_pixel_size(format.image) * WIDTH * HEIGHT;
    invent(first, format.internal);
    invent(second, ~format.internal);
    glTextureSubImage2D(texture, level, 0, 0, WIDTH, HEIGHT, format.layout, format.channel, first);
    if (renderbuffer)
        glCopyImageSubData(texture, GL_TEXTURE_2D, level, 0, 0, 0, renderbuffer, GL_RENDERBUFFER, 0,
                           0, 0, 0, WIDTH, HEIGHT, 1);
    cl_mem image = renderbuffer ? kiln_gl_wrap_renderbuffer(k, renderbuffer, CL_MEM_READ_WRITE)
                                : kiln_gl_wrap_texture(k, texture, level, CL_MEM_READ_WRITE);
    kiln_image_info info = {.struct_size = sizeof info};
    kiln_gl_acquire(k, &image, 1);
    kiln_image_describe(k, image, &info);
    kiln_image_read(k, image, found, size, NULL, NULL);
    kiln_image_write(k, image, second, size, NULL, NULL);
    kiln_gl_release(k, &image, 1);
    assert_fine(k);
    assert_memory_equal(&info.format, &format.image, sizeof info.format);
    if (memcmp(found, first, size) != 0)
        fail_msg("0x%X changed on its way to OpenCL", format.internal);
    if (renderbuffer)
        glCopyImageSubData(renderbuffer, GL_RENDERBUFFER, 0, 0, 0, 0, texture, GL_TEXTURE_2D, level,
                           0, 0, 0, WIDTH, HEIGHT, 1);
    glGetTextureImage(texture, level, format.layout, format.channel, sizeof found, found);
    if (memcmp(found, second, size) != 0)
        fail_msg("0x%X changed on its way to OpenGL", format.internal);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static bool check_format(struct format format)
{
    GLuint texture = texture_of(format.internal, 2 * WIDTH + 1, 2 * HEIGHT, 3);
    if (!kiln_image_format_supported(k, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_WRITE, format.image)) {
        assert_null(kiln_gl_wrap_texture(k, texture, 0, CL_MEM_READ_WRITE));
        assert_failed(k, CL_IMAGE_FORMAT_NOT_SUPPORTED, kiln_image_format_name(format.image).text);
        return false;
    }
    check_exchange(format, texture, 1, 0);
    check_exchange(format, texture_of(format.internal, WIDTH, HEIGHT, 1), 0, 0);
    check_exchange(format, texture, 1, renderbuffer_of(format.internal, WIDTH, HEIGHT));
    return true;
}

static void every_format_goes_both_ways_or_is_refused(void **state)
{
    (void)state;
    static const struct {
        GLenum internal[3], channel;
        cl_channel_type type;
    } rows[] = {{{GL_R8, GL_RG8, GL_RGBA8}, GL_UNSIGNED_BYTE, CL_UNORM_INT8},
                {{GL_R16, GL_RG16, GL_RGBA16}, GL_UNSIGNED_SHORT, CL_UNORM_INT16},
                {{GL_R8_SNORM, GL_RG8_SNORM, GL_RGBA8_SNORM}, GL_BYTE, CL_SNORM_INT8},
                {{GL_R16_SNORM, GL_RG16_SNORM, GL_RGBA16_SNORM}, GL_SHORT, CL_SNORM_INT16},
                {{GL_R16F, GL_RG16F, GL_RGBA16F}, GL_HALF_FLOAT, CL_HALF_FLOAT},
                {{GL_R32F, GL_RG32F, GL_RGBA32F}, GL_FLOAT, CL_FLOAT},
                {{GL_R8I, GL_RG8I, GL_RGBA8I}, GL_BYTE, CL_SIGNED_INT8},
                {{GL_R16I, GL_RG16I, GL_RGBA16I}, GL_SHORT, CL_SIGNED_INT16},
                {{GL_R32I, GL_RG32I, GL_RGBA32I}, GL_INT, CL_SIGNED_INT32},
                {{GL_R8UI, GL_RG8UI, GL_RGBA8UI}, GL_UNSIGNED_BYTE, CL_UNSIGNED_INT8},
                {{GL_R16UI, GL_RG16UI, GL_RGBA16UI}, GL_UNSIGNED_SHORT, CL_UNSIGNED_INT16},
                {{GL_R32UI, GL_RG32UI, GL_RGBA32UI}, GL_UNSIGNED_INT, CL_UNSIGNED_INT32}};
    static const GLenum layouts[2][3] = {{GL_RED, GL_RG, GL_RGBA},
                                         {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER}};
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    int count = check_format(
        (struct format){GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, {CL_sRGBA, CL_UNORM_INT8}});
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; j < COUNT_OF(orders); j++)
            count += check_format((struct format){rows[i].internal[j],
                                                  layouts[i >= 6][j],
                                                  rows[i].channel,
                                                  {orders[j], rows[i].type}});
    print_message("the device has %d of the formats\n", count);
    assert_true(count >= 10);
}

static void unsized_rgba_goes_both_ways(void **state)
{
    (void)state;
    struct format format = {GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, {CL_RGBA, CL_UNORM_INT8}};
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    check_exchange(format, texture, 0, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    check_exchange(format, texture, 0, renderbuffer_of(GL_RGBA, WIDTH, HEIGHT));
}

static void wrap_one_of_each(cl_mem objects[3], cl_mem_flags access)
{
    objects[0] = kiln_gl_wrap_buffer(k, buffer_of(numbers, sizeof numbers), KILN_INT, access);
    objects[1] = kiln_gl_wrap_texture(k, texture_of(GL_RGBA8, WIDTH, HEIGHT, 1), 0, access);
    objects[2] = kiln_gl_wrap_renderbuffer(k, renderbuffer_of(GL_RGBA8, WIDTH, HEIGHT), access);
}

static void copies_go_only_where_the_access_needs(void **state)
{
    (void)state;
    static const struct {
        cl_mem_flags access;
        uint64_t in, out;
    } cases[] = {{CL_MEM_READ_WRITE, 4, 4}, {CL_MEM_READ_ONLY, 4, 0}, {CL_MEM_WRITE_ONLY, 1, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_mem objects[3];
        kiln_profile_reset(k);
        wrap_one_of_each(objects, cases[i].access);
        for (int frame = 0; frame < 4; frame++) {
            kiln_gl_acquire(k, objects, 3);
            kiln_gl_release(k, objects, 3);
        }
        assert_int_equal(copies_in(), 3 * cases[i].in);
        assert_int_equal(copies_out(), 3 * cases[i].out);
        check_buffer(kiln_gl_describe(k, objects[0])->name, numbers, sizeof numbers);
    }
}

static const GLenum stores[] = {GL_PACK_ALIGNMENT,    GL_UNPACK_ALIGNMENT,   GL_PACK_ROW_LENGTH,
                                GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,     GL_UNPACK_SKIP_ROWS,
                                GL_PACK_SKIP_PIXELS,  GL_UNPACK_SKIP_PIXELS, GL_PACK_SWAP_BYTES,
                                GL_UNPACK_SWAP_BYTES, GL_PACK_SKIP_IMAGES,   GL_UNPACK_SKIP_IMAGES,
                                GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT},
                    bindings[] = {GL_COPY_READ_BUFFER_BINDING,    GL_COPY_WRITE_BUFFER_BINDING,
                                  GL_PIXEL_PACK_BUFFER_BINDING,   GL_ARRAY_BUFFER_BINDING,
                                  GL_PIXEL_UNPACK_BUFFER_BINDING, GL_ACTIVE_TEXTURE,
                                  GL_TEXTURE_BINDING_2D,          GL_RENDERBUFFER_BINDING};

struct snapshot {
    GLint stores[COUNT_OF(stores)], bindings[COUNT_OF(bindings)];
};

static struct snapshot take_snapshot(void)
{
    struct snapshot snapshot;
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        glGetIntegerv(stores[i], &snapshot.stores[i]);
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        glGetIntegerv(bindings[i], &snapshot.bindings[i]);
    return snapshot;
}

static void set_awkward_state(void)
{
    static const GLenum targets[] = {GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                                     GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER};
    glActiveTexture(GL_TEXTURE3);
    texture_of(GL_R8, 1, 1, 1);
    renderbuffer_of(GL_R8, 1, 1);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        glBindBuffer(targets[i], buffer_of(NULL, 1));
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        glPixelStorei(stores[i], 8);
    glEnable(GL_TEXTURE_BINDING_2D); /* leaves GL_INVALID_ENUM */
}

static void callers_state_neither_changes_nor_matters(void **state)
{
    (void)state;
    uint8_t pixels[MOST_BYTES], found[MOST_BYTES];
    invent(pixels, 1);
    GLuint from = texture_of(GL_RGBA32F, WIDTH, HEIGHT, 1),
           to = texture_of(GL_RGBA32F, WIDTH, HEIGHT, 1),
           between = renderbuffer_of(GL_RGBA32F, WIDTH, HEIGHT);
    glTextureSubImage2D(from, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_FLOAT, pixels);
    set_awkward_state();
    struct snapshot before = take_snapshot();
    cl_mem objects[] = {kiln_gl_wrap_texture(k, from, 0, CL_MEM_READ_ONLY),
                        kiln_gl_wrap_renderbuffer(k, between, CL_MEM_READ_WRITE),
                        kiln_gl_wrap_texture(k, to, 0, CL_MEM_WRITE_ONLY),
                        kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = 4))};
    for (size_t step = 0; step < 2; step++) {
        kiln_gl_acquire(k, objects, 4);
        kiln_image_read(k, objects[step], found, sizeof found, NULL, NULL);
        assert_memory_equal(found, pixels, sizeof pixels);
        kiln_image_write(k, objects[step + 1], found, sizeof found, NULL, NULL);
        kiln_gl_release(k, objects, 4);
    }
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        kiln_release(k, objects[i]);
    struct snapshot after = take_snapshot();
    assert_memory_equal(&after, &before, sizeof before);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        glPixelStorei(stores[i], i < 2);
    memset(found, 0, sizeof found);
    glGetTextureImage(to, 0, GL_RGBA, GL_FLOAT, sizeof found, found);
    assert_memory_equal(found, pixels, sizeof pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(created_buffer_has_its_data_and_then_the_kernels),
        GL_TEST(buffer_of_any_storage_goes_both_ways),
        GL_TEST(kernel_reads_what_was_rendered_and_writes_what_is_drawn),
        GL_TEST(out_of_order_queue_keeps_the_kernel_between_the_copies),
        GL_TEST(every_format_goes_both_ways_or_is_refused),
        GL_TEST(unsized_rgba_goes_both_ways),
        GL_TEST(copies_go_only_where_the_access_needs),
        GL_TEST(callers_state_neither_changes_nor_matters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
