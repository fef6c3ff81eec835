/* Splits a Matrix Market stream into lines, words and numbers. Only a window of the stream is in
 * memory at a time. */
#ifndef FORMATS_MARKET_TEXT_H
#define FORMATS_MARKET_TEXT_H

#include "formats/error.h"
#include "formats/market/matrix.h"

#include <stdio.h>

struct text {
    FILE *stream;
    struct format_error *error;
    char *window;
    char *at;
    char *lines_end; /* all before it is whole lines, so parsers stop without a bound */
    char *end;
    size_t line;
    bool has_failed;
};

/* Goes to the first line that is not blank. Close the text after a failure too. */
bool text_open(struct text *text, FILE *stream, struct format_error *error);
void text_close(struct text *text);

/* Leaves this line for the next that is neither blank nor a comment. False at the stream's end, and
 * after a failure. */
bool text_next_line(struct text *text);

/* Whether no more than a comment is left of the line. */
bool text_line_is_over(const struct text *text);
bool text_end_line(struct text *text, const char *after);

/* Takes the next word in lower case, cut short and made printable. It is "" at the line's end. */
struct text_word {
    char text[40];
};
struct text_word text_take_word(struct text *text);

/* These take the next word. `name` is for messages. */
bool text_take_real(struct text *text, const char *name, double *value);
bool text_take_whole(struct text *text, const char *name, size_t least, size_t most, size_t *value);

/* Sets the error, with the line's number, unless there has been one already. */
__attribute__((format(printf, 2, 3))) void text_explain(struct text *text, const char *format, ...);
#define TEXT_FAIL(text, ...) (text_explain((text), __VA_ARGS__), false)

#endif
