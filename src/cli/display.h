/* The forms in which commands print results: JSON for programs, and units for people. */
#ifndef CLI_DISPLAY_H
#define CLI_DISPLAY_H

#include "cli/command.h"

#include <jansson.h>
#include <stdint.h>

extern const struct command_option json_option;

/* Prints and releases `value`. It is NULL if jansson could not make it, and `error`, if there is
 * one, says why. */
enum status print_json(json_t *value, const json_error_t *error);

struct quantity {
    char text[32];
};

struct quantity format_bytes(uint64_t bytes);   /* "1.5 GiB" */
struct quantity format_seconds(double seconds); /* "12.3 ms" */

struct quantity format_time(int64_t seconds); /* since 1970, as a local "2026-01-31 09:30" */

/* A JSON string. In a name that is not UTF-8, each byte outside ASCII becomes a question mark. */
json_t *text_as_json(const char *text);

/* The ending of a noun for `count` things. */
const char *plural(size_t count);

/* For "%.*s": the length without the blank lines that end a compiler's log. */
int trimmed_length(const char *text);

#endif
