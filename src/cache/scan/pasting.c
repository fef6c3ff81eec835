/* Whether the operator ## could put together a special word. */
#include "cache/scan/pasting.h"

#include <string.h>

#define MOST_PARAMETERS 64

/* Where the reader is in a line. */
enum position {
    IN_TEXT,
    AFTER_HASH,
    AFTER_DEFINE,
    AFTER_MACRO_NAME,
    IN_PARAMETERS,
    IN_REPLACEMENT
};

/* The tokens here point into the text. They are dropped at each line end, and the lexer ends every
 * text with one. */
struct piece_reader {
    struct pasting *pasting;
    const struct macros *macros;
    enum position position;
    struct bytes parameters[MOST_PARAMETERS]; /* of the definition that is being read */
    size_t parameter_count;                   /* may be more than are kept */
    struct bytes previous;
    bool previous_is_piece, previous_joins_left;
    bool next_joins_left;
};

static void add_piece(struct pasting *pasting, struct bytes piece, bool joins_left,
                      bool joins_right)
{
    for (size_t word = 0; lexer_special_words[word].text; word++) {
        const char *text = lexer_special_words[word].text;
        /* A whole word needs no pasting, and the lexer has reported it. */
        if (bytes_are(piece, text))
            continue;
        for (const char *at = text; (at = strchr(at, piece.data[0])); at++)
            if (strncmp(at, piece.data, piece.size) == 0 && (joins_left || at == text) &&
                (joins_right || !at[piece.size]))
                pasting->ends[word][at - text] |= UINT32_C(1) << ((size_t)(at - text) + piece.size);
    }
}

static bool is_parameter(const struct piece_reader *reader, struct bytes word)
{
    for (size_t i = 0; i < reader->parameter_count && i < MOST_PARAMETERS; i++)
        if (bytes_equal(reader->parameters[i], word))
            return true;
    return false;
}

/* Whether a word may expand to nothing, and so leave its neighbour at the end of an argument. */
static bool may_vanish(const struct piece_reader *reader, struct bytes word)
{
    return reader->parameter_count > MOST_PARAMETERS || is_parameter(reader, word) ||
           bytes_start_with(word, "__VA_") || macros_have(reader->macros, word);
}

static bool is_one_of(struct bytes token, const char *characters)
{
    return token.size == 1 && strchr(characters, token.data[0]);
}

static enum position position_after(const struct piece_reader *reader, struct bytes token)
{
    if (is_one_of(token, "\r\n"))
        return IN_TEXT;
    switch (reader->position) {
    case IN_TEXT:
        return is_one_of(token, "#") || (is_one_of(token, ":") && is_one_of(reader->previous, "%"))
                   ? AFTER_HASH
                   : IN_TEXT;
    case AFTER_HASH:
        return bytes_are(token, "define") ? AFTER_DEFINE : IN_TEXT;
    case AFTER_DEFINE:
        return AFTER_MACRO_NAME;
    case AFTER_MACRO_NAME:
        return is_one_of(token, "(") && token.data == reader->previous.data + reader->previous.size
                   ? IN_PARAMETERS
                   : IN_REPLACEMENT;
    case IN_PARAMETERS:
        return is_one_of(token, ")") ? IN_REPLACEMENT : IN_PARAMETERS;
    default:
        return IN_REPLACEMENT;
    }
}

static void read_token(void *context, enum finding_kind kind, struct bytes token)
{
    struct piece_reader *reader = context;
    if (kind != FOUND_TOKEN) { /* the text could not be read */
        memset(reader->pasting, 0xff, sizeof *reader->pasting);
        return;
    }
    bool is_word = lexer_is_word_character(token.data[0]);
    /* A colon and a percent sign may belong to %:%:, which is another spelling of ##. */
    bool is_end = is_word ? may_vanish(reader, token) : is_one_of(token, ",)%:\r\n");
    if (reader->previous_is_piece)
        add_piece(reader->pasting, reader->previous, reader->previous_joins_left,
                  is_end || is_one_of(token, "#"));

    reader->position = position_after(reader, token);
    if (reader->position == IN_TEXT)
        reader->parameter_count = 0;
    if (reader->position == IN_PARAMETERS && is_word && reader->parameter_count++ < MOST_PARAMETERS)
        reader->parameters[reader->parameter_count - 1] = token;
    reader->previous_is_piece = is_word && !is_parameter(reader, token);
    reader->previous_joins_left = reader->next_joins_left;
    reader->next_joins_left = is_end || is_one_of(token, "(") ||
                              (is_one_of(token, "#") && is_one_of(reader->previous, "#"));
    reader->previous = is_one_of(token, "\r\n") ? bytes_of("") : token;
}

void pasting_add_pieces(struct pasting *pasting, const struct macros *macros, struct bytes text)
{
    struct piece_reader reader = {pasting, macros, .next_joins_left = true};
    lexer_read_tokens(text, &(struct lexer_listener){read_token, &reader, false});
}

bool pasting_can_make(const struct pasting *pasting, size_t word)
{
    size_t length = strlen(lexer_special_words[word].text);
    uint32_t reached = 1;
    for (size_t offset = 0; offset < length; offset++)
        if (reached >> offset & 1)
            reached |= pasting->ends[word][offset];
    return reached >> length & 1;
}
