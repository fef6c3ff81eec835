/* The second step in reading rows of numbers: the tokens become a rectangle of values. */
#ifndef FORMATS_GRID_ROWS_H
#define FORMATS_GRID_ROWS_H

#include "formats/grid/tokens.h"

struct grid {
    size_t width, height;
    double *values;             /* finite, row after row */
    struct format_error remark; /* how an ambiguous file was read, or "" */
};

/* Fills a zeroed grid with a filter's weights. `title_line` is that of head.h. */
bool grid_arrange(const grid_tokens *tokens, size_t title_line, struct grid *grid,
                  struct format_error *error);

/* The first and the last step of that. The first marks more row ends in the tokens as it finds
 * them, and sets the width and the height. */
bool grid_measure(const grid_tokens *tokens, struct grid *grid, struct format_error *error);
bool grid_take_values(const grid_tokens *tokens, struct grid *grid, struct format_error *error);

/* Whether these numbers are whole and count up from `start`, as labels of rows and columns do. */
bool grid_are_labels(const struct grid_token *first, size_t count, size_t stride, size_t start);

/* Whether the first of several columns counts the rows, and the failure that says so. */
bool grid_has_row_labels(const grid_tokens *tokens, const struct grid *grid);
bool grid_refuse_row_labels(struct format_error *error, const struct grid_token *first,
                            const char *otherwise);

/* Whether there are two columns that also read as one with decimal commas. */
bool grid_may_have_decimal_commas(const grid_tokens *tokens, const struct grid *grid);

/* Fails, because this token and the one before it may be one number. */
bool grid_refuse_comma(struct format_error *error, const struct grid_token *token);

#endif
