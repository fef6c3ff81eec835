/* Finds the titles and headers above rows of numbers. */
#ifndef FORMATS_GRID_HEAD_H
#define FORMATS_GRID_HEAD_H

#include <stdbool.h>
#include <stddef.h>

/* What comes before the numbers. */
struct table_head {
    const char *end;
    size_t line;       /* of the first numbers */
    size_t title_line; /* the last with words in it, or 0 */

    /* A header starts with an empty cell, which is how pandas and R mark a column of labels. */
    bool has_row_labels;
};

/* If the count of rows is known, any line with a word may be a title: a mistake then leaves too
 * few rows. Otherwise a title must start with a letter, and have no number that stands alone. */
struct table_head grid_read_head(const char *text, bool is_height_known);

#endif
