/* Parses the header of a .npy file. */
#include "formats/npy/header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SUPPORTED "Kiln reads bool, integers, float16, float32 and float64"

struct npy_parser {
    const unsigned char *file;
    const unsigned char *at;
    const unsigned char *end;
    struct npy_header *header;
    struct format_error *error;
};

static bool expected(const struct npy_parser *parser, const char *what)
{
    return FORMAT_FAIL(parser->error, "the header is damaged: expected %s at byte %td", what,
                       parser->at - parser->file);
}

static void skip_spaces(struct npy_parser *parser)
{
    while (parser->at < parser->end && isspace(*parser->at))
        parser->at++;
}

static bool take(struct npy_parser *parser, const char *token)
{
    skip_spaces(parser);
    size_t length = strlen(token);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, token, length) != 0)
        return false;
    parser->at += length;
    return true;
}

/* Printable ASCII only, because the string may end up in a message. */
static bool take_string(struct npy_parser *parser, char string[NPY_STRING_SIZE])
{
    take(parser, "u"); /* Python 2's mark for Unicode */
    if (!take(parser, "'") && !take(parser, "\""))
        return false;
    unsigned char quote = parser->at[-1];
    for (size_t length = 0; length < NPY_STRING_SIZE && parser->at < parser->end; length++) {
        unsigned char letter = *parser->at++;
        if (letter < ' ' || letter > '~')
            return false;
        string[length] = (char)(letter == quote ? '\0' : letter);
        if (letter == quote)
            return true;
    }
    return false;
}

static const char *name_of_refused_kind(char kind)
{
    switch (kind) {
    case 'c':
        return "complex";
    case 'O':
        return "object";
    case 'S':
    case 'U':
        return "string";
    case 'V':
        return "void";
    case 'M':
        return "datetime";
    case 'm':
        return "timedelta";
    case 'f':
        return "long double";
    default:
        return "unknown";
    }
}

bool npy_header_check_type(const struct npy_header *header, struct format_error *error)
{
    return header->type != NPY_TYPE_COUNT ||
           FORMAT_FAIL(error, "the dtype is %s ('%s'); " SUPPORTED,
                       name_of_refused_kind(header->kind), header->dtype);
}

static bool parse_type(struct npy_parser *parser)
{
    struct npy_header *header = parser->header;
    if (take(parser, "[") || take(parser, "("))
        return FORMAT_FAIL(parser->error, "the dtype is structured; " SUPPORTED);
    if (!take_string(parser, header->dtype))
        return expected(parser, "a dtype");

    char order = header->dtype[0];
    const char *code = order && strchr("<>|=", order) ? header->dtype + 1 : header->dtype;
    header->swapped = (order == '<' || order == '>') && order != NPY_HOST_ORDER;
    header->kind = code[0];
    if (code[0] && code[1 + strspn(code + 1, "0123456789")] == '\0')
        header->element_size = strtoul(code + 1, NULL, 10);
    while (header->type < NPY_TYPE_COUNT && (npy_type_kind(header->type) != header->kind ||
                                             npy_type_size(header->type) != header->element_size))
        header->type++;
    return true;
}

static bool parse_order(struct npy_parser *parser)
{
    parser->header->fortran_order = take(parser, "True");
    return parser->header->fortran_order || take(parser, "False") ||
           expected(parser, "True or False");
}

static bool parse_length(struct npy_parser *parser, size_t *length)
{
    skip_spaces(parser);
    const unsigned char *start = parser->at;
    for (*length = 0; parser->at < parser->end && isdigit(*parser->at); parser->at++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *parser->at - '0', length))
            return FORMAT_FAIL(parser->error, "a length in the shape is too large");
    if (parser->at == start)
        return expected(parser, "a length");
    take(parser, "L"); /* Python 2's mark for a long integer */
    return true;
}

static bool parse_shape(struct npy_parser *parser)
{
    struct npy_shape *shape = &parser->header->shape;
    if (!take(parser, "("))
        return expected(parser, "a shape");
    while (!take(parser, ")")) {
        if (shape->rank == NPY_MAX_RANK)
            return FORMAT_FAIL(parser->error, "the array has more than %d dimensions",
                               NPY_MAX_RANK);
        if (!parse_length(parser, &shape->lengths[shape->rank++]))
            return false;
        if (!take(parser, ","))
            return take(parser, ")") || expected(parser, "',' or ')'");
    }
    return true;
}

static const struct {
    const char *key;
    bool (*parse)(struct npy_parser *parser);
} fields[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

enum {
    FIELD_COUNT = sizeof fields / sizeof *fields
};

static bool parse_field(struct npy_parser *parser, bool seen[FIELD_COUNT])
{
    char key[NPY_STRING_SIZE];
    if (!take_string(parser, key) || !take(parser, ":"))
        return expected(parser, "a key");
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (strcmp(key, fields[i].key) != 0)
            continue;
        if (seen[i])
            return FORMAT_FAIL(parser->error, "the header has '%s' twice", key);
        seen[i] = true;
        return fields[i].parse(parser);
    }
    return FORMAT_FAIL(parser->error, "the header has the unknown key '%s'", key);
}

static bool parse_dictionary(struct npy_parser *parser)
{
    bool seen[FIELD_COUNT] = {false};
    if (!take(parser, "{"))
        return expected(parser, "'{'");
    while (!take(parser, "}")) {
        if (!parse_field(parser, seen))
            return false;
        if (take(parser, "}"))
            break;
        if (!take(parser, ","))
            return expected(parser, "',' or '}'");
    }
    skip_spaces(parser);
    if (parser->at != parser->end)
        return expected(parser, "only spaces");
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!seen[i])
            return FORMAT_FAIL(parser->error, "the header lacks '%s'", fields[i].key);
    return true;
}

bool npy_is_start(struct input_file file)
{
    return file.size >= NPY_MAGIC_SIZE && memcmp(file.bytes, NPY_MAGIC, NPY_MAGIC_SIZE) == 0;
}

static bool check_magic(const unsigned char *bytes, size_t size, struct format_error *error)
{
    if (size == 0)
        return FORMAT_FAIL(error, "the file is empty");
    if (size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0))
        return FORMAT_FAIL(error, "this is a .npz archive; unzip it to get its .npy files");
    if (!npy_is_start((struct input_file){(unsigned char *)bytes, size}))
        return FORMAT_FAIL(error, "this is not a .npy file, as numpy.save writes them");
    return true;
}

/* Sets the parser to the dictionary's text. */
static bool find_text(struct npy_parser *parser, size_t size)
{
    static const char truncated[] = "the file ends inside its header";
    const unsigned char *version = parser->file + NPY_MAGIC_SIZE;
    if (size < NPY_MAGIC_SIZE + 2)
        return FORMAT_FAIL(parser->error, truncated);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return FORMAT_FAIL(parser->error, "the format's version is %d.%d; Kiln reads 1.0 to 3.0",
                           version[0], version[1]);

    size_t length_size = version[0] == 1 ? 2 : 4;
    size_t start = NPY_MAGIC_SIZE + 2 + length_size;
    if (size < start)
        return FORMAT_FAIL(parser->error, truncated);
    size_t length = 0;
    for (size_t i = 0; i < length_size; i++)
        length |= (size_t)version[2 + i] << 8 * i;
    if (length > NPY_MAX_HEADER_SIZE)
        return FORMAT_FAIL(parser->error, "the header has %zu bytes, and the limit is %d", length,
                           NPY_MAX_HEADER_SIZE);
    if (length > size - start)
        return FORMAT_FAIL(parser->error, truncated);
    parser->at = parser->file + start;
    parser->end = parser->at + length;
    return true;
}

bool npy_header_parse(const unsigned char *bytes, size_t size, struct npy_header *header,
                      struct format_error *error)
{
    *header = (struct npy_header){0};
    struct npy_parser parser = {.file = bytes, .header = header, .error = error};
    if (!check_magic(bytes, size, error) || !find_text(&parser, size) || !parse_dictionary(&parser))
        return false;
    if (!npy_shape_fits(&header->shape, MAX(header->element_size, 1)))
        return FORMAT_FAIL(error, "the shape is too large: %s",
                           npy_shape_describe(&header->shape).text);
    header->data_offset = (size_t)(parser.end - bytes);
    return true;
}
