/* Whether the operator ## could put together one of the lexer's special words, such as __TIME__.
 *
 * Macros are not expanded. A word counts as possible if the texts have all the pieces for it, each
 * in a place from which it could become an operand: beside a ##, or at an end of an argument or a
 * definition. So `name##_##type` in a kernel with variables D, A, T and E does not count. */
#ifndef CACHE_SCAN_PASTING_H
#define CACHE_SCAN_PASTING_H

#include "cache/scan/lexer.h"
#include "cache/scan/macros.h"

#include <stdint.h>

#define PASTING_MOST_WORDS 16
#define PASTING_LONGEST_WORD 31

/* Starts as all zeros. */
struct pasting {
    /* Bit E of ends[W][S] is set if a piece spells special word W from offset S up to E. */
    uint32_t ends[PASTING_MOST_WORDS][PASTING_LONGEST_WORD];
};

/* `macros` has the definitions of all texts. */
void pasting_add_pieces(struct pasting *pasting, const struct macros *macros, struct bytes text);

/* `word` is an index into lexer_special_words. */
bool pasting_can_make(const struct pasting *pasting, size_t word);

#endif
