/* Stars that a kernel moves and OpenGL draws, in one vertex buffer. All use of Kiln is here. */
#include "galaxy.h"

#include <kiln/gl.h>

#include <stdio.h>

#define STAR_COUNT 131072

extern const char galaxy_source[], star_vertex_source[], star_fragment_source[];

static bool is_well(const kiln *k)
{
    if (kiln_status(k))
        fprintf(stderr, "particles: %s\n", kiln_error(k));
    return !kiln_status(k);
}

static void attach_shader(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool prepare_drawing(struct galaxy *galaxy, GLuint vertices)
{
    galaxy->shaders = glCreateProgram();
    attach_shader(galaxy->shaders, GL_VERTEX_SHADER, star_vertex_source);
    attach_shader(galaxy->shaders, GL_FRAGMENT_SHADER, star_fragment_source);
    glBindAttribLocation(galaxy->shaders, 0, "star");
    glLinkProgram(galaxy->shaders);
    GLint is_linked = GL_FALSE;
    glGetProgramiv(galaxy->shaders, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[1024] = "";
        glGetProgramInfoLog(galaxy->shaders, sizeof log, NULL, log);
        fprintf(stderr, "particles: the shaders do not link: %s\n", log);
        return false;
    }
    glUseProgram(galaxy->shaders);

    glGenVertexArrays(1, &galaxy->layout);
    glBindVertexArray(galaxy->layout);
    glBindBuffer(GL_ARRAY_BUFFER, vertices);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);

    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_COLOR); /* light adds up, and nears white gently */
    glClearColor(0.01f, 0.01f, 0.035f, 1);
    return true;
}

bool galaxy_open(struct galaxy *galaxy)
{
    kiln *k = kiln_gl_open(NULL);
    cl_kernel orbit = kiln_kernel(k, kiln_program(k, galaxy_source, NULL), "orbit");
    cl_mem stars = kiln_gl_buffer_create(
        k, KILN_GL_BUFFER_OPTIONS(.type = KILN_VECTOR(KILN_FLOAT, 4), .count = STAR_COUNT,
                                  .access = CL_MEM_WRITE_ONLY));
    *galaxy = (struct galaxy){.k = k, .orbit = orbit, .stars = stars};
    if (!is_well(k))
        return false;
    printf("%s %s %s\n", kiln_device_describe(k)->name,
           kiln_gl_is_sharing(k) ? "shares the stars with" : "copies the stars to",
           glGetString(GL_RENDERER));
    return prepare_drawing(galaxy, kiln_gl_describe(k, stars)->name);
}

bool galaxy_draw(const struct galaxy *galaxy, float seconds, int width, int height)
{
    kiln_gl_acquire(galaxy->k, &galaxy->stars, 1);
    kiln_run(galaxy->k, galaxy->orbit, kiln_1d(STAR_COUNT), galaxy->stars, seconds);
    kiln_gl_release(galaxy->k, &galaxy->stars, 1);

    glViewport(0, 0, width, height);
    glUniform2f(glGetUniformLocation(galaxy->shaders, "screen"), (float)width, (float)height);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, STAR_COUNT);
    return is_well(galaxy->k);
}

void galaxy_close(const struct galaxy *galaxy)
{
    glDeleteVertexArrays(1, &galaxy->layout);
    glDeleteProgram(galaxy->shaders);
    kiln_close(galaxy->k);
}
