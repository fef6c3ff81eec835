/* Whether the operator ## could put together a special word. */
#include "cache/pasting.h"

#include <string.h>

static void add_piece(void *context, enum finding_kind kind, struct bytes piece)
{
    struct pasting *pasting = context;
    if (kind != FOUND_WORD) { /* the text could not be read */
        memset(pasting, 0xff, sizeof *pasting);
        return;
    }
    for (size_t word = 0; lexer_special_words[word].text; word++) {
        const char *text = lexer_special_words[word].text;
        /* A whole word needs no pasting, and the lexer has reported it. */
        if (bytes_are(piece, text))
            continue;
        for (const char *at = text; (at = strchr(at, piece.data[0])); at++)
            if (strncmp(at, piece.data, piece.size) == 0)
                pasting->ends[word][at - text] |= UINT32_C(1) << ((size_t)(at - text) + piece.size);
    }
}

void pasting_add_pieces(struct pasting *pasting, struct bytes text)
{
    lexer_read_words(text, &(struct lexer_listener){add_piece, pasting, false});
}

bool pasting_can_make(const struct pasting *pasting, size_t word)
{
    size_t length = strlen(lexer_special_words[word].text);
    uint32_t reached = 1;
    for (size_t place = 0; place < length; place++)
        if (reached >> place & 1)
            reached |= pasting->ends[word][place];
    return reached >> length & 1;
}
