/* The first step in reading rows of numbers: the text becomes a list of tokens. A token is one
 * number, with a record of the separators before it. Which of those end a row is decided later. */
#ifndef FORMATS_GRID_TOKENS_H
#define FORMATS_GRID_TOKENS_H

#include "base/array.h"
#include "formats/error.h"

#define GRID_LABELS_ADVICE "Save the table without labels (in pandas, header=False and index=False)"

/* Flags for what the gap before a number holds. */
enum {
    GAP_BLANK = 1,
    GAP_QUOTE = 2,
    GAP_COMMA = 4,
    GAP_SEMICOLON = 8,
    GAP_BRACKET = 16,
    GAP_ROW_END = 32
};

struct grid_token {
    const char *text;
    int length;
    unsigned gap;
    size_t line;
    size_t depth; /* how many brackets are open */
    double value;
};

typedef ARRAY(struct grid_token) grid_tokens;

struct grid_rules {
    size_t first_line;
    double largest_value;
    size_t most_numbers;
};

/* The tokens point into `text`, which is UTF-8. The caller frees them, after a failure too. */
bool grid_tokenize(const char *text, struct grid_rules rules, grid_tokens *tokens,
                   struct format_error *error);

/* The word that starts at `text`, without its value and its surroundings. */
struct grid_token grid_token_at(const char *text);

/* Sets the value if the token is a decimal number, or a fraction such as 1/16. */
bool grid_parse_number(struct grid_token *token);

/* Whether a token that is no number was meant as a value: a complex number, nan or #DIV/0!. */
bool grid_is_faulty_number(const struct grid_token *token);

bool grid_is_comment(const char *text);

/* Fails with a message of the token's line, its text and `reason`. */
bool grid_refuse(struct format_error *error, const struct grid_token *token, const char *reason);

#endif
