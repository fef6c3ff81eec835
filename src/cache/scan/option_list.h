/* Reading a string of build options. */
#ifndef CACHE_SCAN_OPTION_LIST_H
#define CACHE_SCAN_OPTION_LIST_H

#include "base/buffer.h"

enum option_kind {
    OPTION_DEFINE,  /* -D */
    OPTION_INCLUDE, /* -I */
    OPTION_DEBUG,   /* -g, which writes paths into the code */
    OPTION_OTHER,   /* known to read no file */
    OPTION_UNKNOWN
};

struct build_option {
    enum option_kind kind;
    struct bytes text;  /* as written, with its value */
    struct bytes value; /* of -D or -I, as written */
};

/* Takes the first option off `rest`. Options are separated by white space outside double quotes.
 * Returns false at the end. */
bool option_next(struct bytes *rest, struct build_option *option);

/* The same for options that have been split into words, each followed by a NUL. */
bool option_next_of_words(struct bytes *rest, struct build_option *option);

/* Whether every driver takes `text` for one word that means just what it says. */
bool option_is_plain(struct bytes text);

/* Appends a #define line for each way to read the value of a -D. A driver may keep the quotes in
 * it, drop them, or let a backslash keep one. */
void option_add_definition(struct buffer *lines, struct bytes value);

#endif
