/* Opens input files, and reads them whole. */
#include "formats/input_file.h"

#include "base/array.h"

#include <errno.h>
#include <string.h>

bool input_file_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

FILE *input_file_open(const char *path, struct format_error *error)
{
    FILE *stream = input_file_is_standard(path) ? stdin : fopen(path, "rbe");
    if (!stream)
        format_explain(error, "%s", strerror(errno));
    return stream;
}

void input_file_close(FILE *stream)
{
    if (stream != stdin)
        fclose(stream);
}

bool input_file_read_stream(FILE *stream, input_file_filter *is_wanted, struct input_file *file,
                            struct format_error *error)
{
    /* A pipe has no size to ask for, so the memory grows with what arrives. */
    ARRAY(unsigned char) bytes = {0};
    while (ARRAY_RESERVE(&bytes, 1 << 16)) {
        bytes.count += fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count, stream);
        if (bytes.count < bytes.capacity ||
            !is_wanted((struct input_file){bytes.items, bytes.count}))
            break;
    }
    bool is_read = !bytes.failed && !ferror(stream);
    if (!is_read) {
        format_explain(error, "%s", strerror(bytes.failed ? ENOMEM : errno));
        ARRAY_FREE(&bytes);
    }
    *file = (struct input_file){bytes.items, bytes.count};
    return is_read;
}

bool input_file_read(const char *path, input_file_filter *is_wanted, struct input_file *file,
                     struct format_error *error)
{
    *file = (struct input_file){0};
    FILE *stream = input_file_open(path, error);
    if (!stream)
        return false;
    bool is_read = input_file_read_stream(stream, is_wanted, file, error);
    input_file_close(stream);
    return is_read;
}
