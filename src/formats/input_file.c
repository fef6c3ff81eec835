/* Opens input files, and reads them whole. */
#include "formats/input_file.h"

#include <errno.h>
#include <stdlib.h>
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

/* A pipe has no size to ask for, so the memory grows with what arrives. */
static bool read_growing(FILE *stream, input_file_judge *is_wanted, struct input_file *file)
{
    for (size_t capacity = 1 << 16;; capacity += capacity / 2) {
        unsigned char *grown = realloc(file->bytes, capacity);
        if (!grown)
            return false;
        file->bytes = grown;
        file->size += fread(grown + file->size, 1, capacity - file->size, stream);
        if (file->size < capacity || !is_wanted(*file))
            return !ferror(stream);
    }
}

bool input_file_read_stream(FILE *stream, input_file_judge *is_wanted, struct input_file *file,
                            struct format_error *error)
{
    *file = (struct input_file){0};
    if (read_growing(stream, is_wanted, file))
        return true;
    format_explain(error, "%s", strerror(errno));
    free(file->bytes);
    *file = (struct input_file){0};
    return false;
}

bool input_file_read(const char *path, input_file_judge *is_wanted, struct input_file *file,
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
