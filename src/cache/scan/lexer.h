/* The scan's lexer. It finds whatever in a text could make the compiler read a file or the clock.
 *
 * It reads comments, literals and spliced lines as Clang does, which is the front end of every
 * OpenCL compiler. It evaluates no condition and does not care whether a '#' starts its line, so
 * it may find more than the compiler will, but never less. */
#ifndef CACHE_SCAN_LEXER_H
#define CACHE_SCAN_LEXER_H

#include "base/buffer.h"

enum finding_kind {
    FOUND_INCLUDE,      /* a file's name; text.data[-1] is its opening quote or bracket */
    FOUND_INCLUDE_NEXT, /* include_next or the like, ahead of the finding for its name */
    FOUND_COMPUTED,     /* the rest of an #include line that needs macros expanded */
    FOUND_DEFINE,       /* the rest of a #define line; only on request */
    FOUND_PATH,         /* __FILE__ or the like */
    FOUND_CLOCK,        /* __TIME__ or the like */
    FOUND_ASSEMBLY,     /* all that follows the keyword asm */
    FOUND_PIECE,        /* a word that pasting could make the start of __TIME__ or the like */
    FOUND_PASTE,        /* the operator ## */
    FOUND_TOKEN,        /* a word, a literal, a line end or any other single character */
    FOUND_UNCERTAIN     /* a description of something that the compiler could read in two ways */
};

struct lexer_listener {
    /* `text` is valid during the call only. */
    void (*found)(void *context, enum finding_kind kind, struct bytes text);
    void *context;
    bool wants_defines;
};

void lexer_read(struct bytes text, const struct lexer_listener *listener);

/* Reports each FOUND_TOKEN outside comments, and nothing else. It is much slower. */
void lexer_read_tokens(struct bytes text, const struct lexer_listener *listener);

/* The words that make the compiler read the clock, a path or a file. The list ends with zeros. */
struct special_word {
    const char *text;
    enum finding_kind kind; /* FOUND_INCLUDE for one that tests whether a file exists */
};
extern const struct special_word lexer_special_words[];

bool lexer_is_assembly_keyword(struct bytes word);

/* The steps that the readers of macros and assembly share. Each takes text in which lines that end
 * with a backslash have been joined. */
bool lexer_is_word_character(char c);
const char *lexer_skip_blanks(const char *at, const char *end);  /* and block comments */
const char *lexer_skip_space(const char *at, const char *end);   /* and line ends, all comments */
const char *lexer_skip_word(const char *at, const char *end);    /* a name or a number's digits */
const char *lexer_skip_literal(const char *at, const char *end); /* `at` is its opening quote */
const char *lexer_line_end(const char *at, const char *end);     /* or the start of a // comment */

#endif
