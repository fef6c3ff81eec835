/* Times a 1080p frame on libkiln-gl's copy path, in turn with a plain mapped copy. */
#include "checked.h"
#include "headless.h"
#include "plain.h"

#include <epoxy/gl.h>
#include <kiln/gl.h>

#include <stdio.h>
#include <string.h>

#define WIDTH 1920
#define HEIGHT 1080
#define FRAME_SIZE ((size_t)WIDTH * HEIGHT * 4)
#define WARM_UP_ROUNDS 3

typedef struct contender {
    const char *name;
    void (*draw)(const struct contender *side, cl_uint frame);
    kiln *k;
    cl_kernel kernel;
    cl_mem memory;
    GLuint buffer, texture; /* the frame ends in the texture, if there is one */
} contender;

static void draw_with_kiln(const contender *side, cl_uint frame)
{
    kiln_gl_acquire(side->k, &side->memory, 1);
    kiln_run(side->k, side->kernel, kiln_2d(WIDTH, HEIGHT), side->memory, frame);
    kiln_gl_release(side->k, &side->memory, 1);
    check_kiln(side->k);
}

static void draw_plainly(const contender *side, cl_uint frame)
{
    cl_command_queue queue = kiln_queue(side->k);
    const size_t origin[3] = {0}, region[3] = {WIDTH, HEIGHT, 1};
    check(clSetKernelArg(side->kernel, 0, sizeof side->memory, &side->memory), "clSetKernelArg");
    check(clSetKernelArg(side->kernel, 1, sizeof frame, &frame), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(queue, side->kernel, 2, NULL, region, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, side->buffer);
    void *mapped = glMapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, FRAME_SIZE,
                                    GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped)
        fail("OpenGL cannot map the buffer");
    check(side->texture ? clEnqueueReadImage(queue, side->memory, CL_TRUE, origin, region, 0, 0,
                                             mapped, 0, NULL, NULL)
                        : clEnqueueReadBuffer(queue, side->memory, CL_TRUE, 0, FRAME_SIZE, mapped,
                                              0, NULL, NULL),
          "the read");
    glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
    if (side->texture) {
        glBindTexture(GL_TEXTURE_2D, side->texture);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

static GLuint create_buffer(GLenum usage)
{
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, FRAME_SIZE, NULL, usage);
    return name;
}

static GLuint create_texture(void)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    return name;
}

static contender kiln_contender(kiln *k, cl_kernel kernel, bool is_texture)
{
    contender side = {.name = "kiln", .draw = draw_with_kiln, .k = k, .kernel = kernel};
    if (is_texture) {
        side.texture = create_texture();
        side.memory = kiln_gl_wrap_texture(k, side.texture, 0, CL_MEM_WRITE_ONLY);
    } else {
        side.buffer = create_buffer(GL_DYNAMIC_DRAW);
        side.memory =
            kiln_gl_wrap_buffer(k, side.buffer, KILN_VECTOR(KILN_UCHAR, 4), CL_MEM_WRITE_ONLY);
    }
    check_kiln(k);
    return side;
}

static contender plain_contender(kiln *k, cl_kernel kernel, bool is_texture)
{
    contender side = {.name = "plain", .draw = draw_plainly, .k = k, .kernel = kernel};
    side.buffer = create_buffer(is_texture ? GL_STREAM_DRAW : GL_DYNAMIC_DRAW);
    cl_int status;
    if (is_texture) {
        const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
        const cl_image_desc shape = {
            .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
        side.texture = create_texture();
        side.memory =
            clCreateImage(kiln_context(k), CL_MEM_WRITE_ONLY, &format, &shape, NULL, &status);
    } else {
        side.memory = clCreateBuffer(kiln_context(k), CL_MEM_WRITE_ONLY, FRAME_SIZE, NULL, &status);
    }
    check(status, "creating the frame");
    return side;
}

static void check_pixels(const contender *side, cl_uint frame)
{
    static cl_uchar pixels[HEIGHT][WIDTH][4];
    memset(pixels, 0, sizeof pixels);
    if (side->texture) {
        glBindTexture(GL_TEXTURE_2D, side->texture);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    } else {
        /* Reading the frame's own buffer could make the driver move it to the host's memory. */
        GLuint copy = create_buffer(GL_STREAM_READ);
        glBindBuffer(GL_COPY_READ_BUFFER, side->buffer);
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, FRAME_SIZE);
        glGetBufferSubData(GL_ARRAY_BUFFER, 0, FRAME_SIZE, pixels);
        glDeleteBuffers(1, &copy);
    }
    for (cl_uint y = 0; y < HEIGHT; y++)
        for (cl_uint x = 0; x < WIDTH; x++) {
            const cl_uchar wanted[4] = {(cl_uchar)(x + frame), (cl_uchar)(y + frame),
                                        (cl_uchar)(x / 256 + y / 256 * 16), 255};
            if (memcmp(pixels[y][x], wanted, sizeof wanted) != 0)
                fail("%s: pixel %u, %u of frame %u is wrong", side->name, x, y, frame);
        }
}

static void take_turns(const contender sides[2], cl_uint rounds)
{
    for (cl_uint frame = 0; frame < WARM_UP_ROUNDS + rounds; frame++)
        for (cl_uint place = 0; place < 2; place++) {
            const contender *side = &sides[(frame + place) % 2];
            double start = now();
            side->draw(side, frame);
            glFinish();
            if (frame >= WARM_UP_ROUNDS)
                report(side->name, now() - start);
            if (frame < WARM_UP_ROUNDS || frame + 1 == WARM_UP_ROUNDS + rounds)
                check_pixels(side, frame);
        }
}

int main(int argc, char **argv)
{
    if (argc != 4 || (strcmp(argv[2], "texture") != 0 && strcmp(argv[2], "buffer") != 0))
        fail("usage: time-gl FILE texture|buffer ROUNDS");
    bool is_texture = strcmp(argv[2], "texture") == 0;
    if (!headless_open())
        fail("EGL gives no context of OpenGL 3.2");
    printf("renderer %s\n", glGetString(GL_RENDERER));
    kiln *k = kiln_gl_open(KILN_GL_OPTIONS(.sharing = KILN_OFF));
    cl_program program = kiln_program_file(k, argv[1], NULL);
    const char *name = is_texture ? "paint_texture" : "paint_buffer";
    contender sides[2];
    sides[0] = kiln_contender(k, kiln_kernel(k, program, name), is_texture);
    sides[1] = plain_contender(k, plain_kernel(program, name), is_texture);
    take_turns(sides, (cl_uint)parse_number(argv[3]));
    clReleaseKernel(sides[1].kernel);
    clReleaseMemObject(sides[1].memory);
    kiln_close(k);
    headless_close();
    return 0;
}
