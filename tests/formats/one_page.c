/* Reads and writes files that hold a single picture. */
#include "formats/one_page.h"

bool picture_parse(struct input_file file, struct picture *picture, struct format_error *error)
{
    struct picture_reader reader = {0};
    *picture = (struct picture){0};
    bool is_read =
        picture_reader_open_bytes(&reader, file, error) && picture_read(&reader, picture, error);
    picture_reader_close(&reader);
    return is_read;
}

bool picture_load(const char *path, struct picture *picture, struct format_error *error)
{
    struct picture_reader reader = {0};
    *picture = (struct picture){0};
    bool is_read =
        picture_reader_open(&reader, path, error) && picture_read(&reader, picture, error);
    picture_reader_close(&reader);
    return is_read;
}

bool picture_save(const char *path, struct picture *picture, int quality,
                  struct format_error *error)
{
    struct picture_writer writer = {.path = path, .quality = quality, .contents.pages = 1};
    bool is_written = picture_write(&writer, picture, error);
    picture_writer_close(&writer);
    return is_written;
}
