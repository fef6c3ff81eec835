/* A request says what is to be built: source, options and headers. It holds no OpenCL handle, so it
 * can be written to a recipe and built again by the finisher. */
#ifndef COMPILE_KEY_REQUEST_H
#define COMPILE_KEY_REQUEST_H

#include "base/buffer.h"
#include "cache/format/digest.h"

#include <stdint.h>

#define SOURCE_SIZE_LIMIT ((size_t)64 << 20)

/* When a tree (tree.h) is written to a temporary folder: the source's file name, and how many empty
 * folders lie above it. */
#define TREE_SOURCE_NAME ".kiln-source.cl"
#define TREE_DEPTH 16

/* What a compiler's log calls the text that follows a source's definitions. */
#define NUMBERED_SOURCE_NAME "<program>"

/* How the name starts that PyOpenCL adds to a source, to keep drivers from caching it. */
#define RANDOM_NAME_START "pyopencl_defeat_cache_"

/* These numbers are stored. */
enum request_step {
    STEP_BUILD = 0,
    STEP_COMPILE = 1,
    STEP_LINK = 2
};

/* Borrows all its bytes. */
struct request {
    enum request_step step;
    bool is_il;
    bool is_binary; /* `source` is a driver's executable, the same for every device */
    /* The headers and the source are files of one folder, which is searched before any other
     * (tree.h). Otherwise they are an application's, for its own clCompileProgram. */
    bool has_tree;
    struct bytes name;    /* for people; it is not in the key */
    struct bytes source;  /* OpenCL C, IL or a binary; empty for a link */
    struct bytes options; /* exactly what the driver gets, after the folders */
    struct bytes folders; /* -I folders with any paths, each followed by a NUL */
    struct bytes parts;   /* made by the request_add_... functions */
    /* The source starts with this many bytes of lines that Kiln wrote for definitions, and that
     * __LINE__ does not count. The last of them is empty. */
    size_t definitions_size;
};

void request_add_header(struct buffer *parts, struct bytes name, struct bytes text);
void request_add_constant(struct buffer *parts, uint32_t id, struct bytes value);

/* A link's inputs, in order, for each device's identity. */
void request_add_input(struct buffer *parts, const struct digest *identity, struct bytes binary);

/* Each takes the next part of its kind off `rest`, which starts as request.parts. */
bool request_next_header(struct bytes *rest, struct bytes *name, struct bytes *text);
bool request_next_constant(struct bytes *rest, uint32_t *id, struct bytes *value);
bool request_next_input(struct bytes *rest, const struct digest *identity, struct bytes *binary);

/* Appends a relative path without ".", ".." or empty steps. Returns false if it is absolute or
 * leaves its folder. */
bool request_tidy_path(struct bytes path, struct buffer *tidy);

/* Appends the source as the compiler gets it: with a #line directive after any definitions. */
void request_write_source(const struct request *request, struct buffer *text);

/* Whether the source is OpenCL C. */
bool request_has_text(const struct request *request);

/* Whether the result has kernels, unlike an object or a library. */
bool request_is_executable(const struct request *request);

/* The random digits of the constant that PyOpenCL declares at the end of a source, or nothing. Only
 * a whole build has them, since a link could refer to the constant by name. */
struct bytes request_random_digits(const struct request *request);

/* Such as "build source". */
const char *request_kind(const struct request *request);

void request_encode(const struct request *request, struct buffer *fields);
struct request request_decode(struct bytes fields);

#endif
