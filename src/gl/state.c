/* Leaving the caller's OpenGL state as it was found. */
#include "gl/gl.h"

static const struct {
    GLenum target, query;
} buffers[STATE_BUFFER_COUNT] = {{GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
                                 {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
                                 {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                 {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING}};

/* Those that affect a 2D transfer of whole bytes. The first two are to be 1, and the others 0. */
static const GLenum stores[STATE_STORE_COUNT] = {
    GL_PACK_ALIGNMENT,  GL_UNPACK_ALIGNMENT,  GL_PACK_ROW_LENGTH,  GL_UNPACK_ROW_LENGTH,
    GL_PACK_SKIP_ROWS,  GL_UNPACK_SKIP_ROWS,  GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS,
    GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES, GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES};

void state_save(struct gl_state *state)
{
    for (size_t i = 0; i < STATE_BUFFER_COUNT; i++)
        glGetIntegerv(buffers[i].query, &state->buffers[i]);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &state->texture);
    glGetIntegerv(GL_RENDERBUFFER_BINDING, &state->renderbuffer);
    for (size_t i = 0; i < STATE_STORE_COUNT; i++) {
        glGetIntegerv(stores[i], &state->stores[i]);
        glPixelStorei(stores[i], i < 2);
    }
}

void state_restore(const struct gl_state *state)
{
    for (size_t i = 0; i < STATE_BUFFER_COUNT; i++)
        glBindBuffer(buffers[i].target, (GLuint)state->buffers[i]);
    glBindTexture(GL_TEXTURE_2D, (GLuint)state->texture);
    glBindRenderbuffer(GL_RENDERBUFFER, (GLuint)state->renderbuffer);
    for (size_t i = 0; i < STATE_STORE_COUNT; i++)
        glPixelStorei(stores[i], state->stores[i]);
}
