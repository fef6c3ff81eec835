/* Reads and writes files that hold a single picture. */
#ifndef TESTS_FORMATS_ONE_PAGE_H
#define TESTS_FORMATS_ONE_PAGE_H

#include "formats/picture.h"

bool picture_parse(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_load(const char *path, struct picture *picture, struct format_error *error);
bool picture_save(const char *path, struct picture *picture, int quality,
                  struct format_error *error);

#endif
