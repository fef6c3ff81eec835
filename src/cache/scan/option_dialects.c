/* Splitting build options into words, by each combination of rules for quotes and backslashes. */
#include "cache/scan/option_dialects.h"

#include <string.h>

/* What becomes of a quote. Unless noted, a pair of them holds a word together. */
enum quote_rule {
    QUOTE_DROPPED,   /* PoCL 7.1, and Intel's GPU and CPU drivers */
    QUOTE_TO_SPACE,  /* PoCL 3.1, where -I"a" names the folder " a " */
    QUOTE_ENDS_WORD, /* Rusticl 22.3 */
    QUOTE_KEPT,      /* it stays in the word */
    QUOTE_ORDINARY,  /* it stays, and holds nothing together */
    QUOTE_IGNORED,   /* it is dropped, and holds nothing together */
    QUOTE_AS_BLANK,  /* it separates words, and holds nothing together */
    QUOTE_RULE_COUNT
};

/* Which characters a backslash makes ordinary. */
enum escape_rule {
    ESCAPE_NONE,
    ESCAPE_SPECIAL, /* quotes, spaces and backslashes: Intel's CPU runtime */
    ESCAPE_ALL,     /* LLVM's tokenizer for GNU command lines */
    ESCAPE_SHELL,   /* all outside quotes, few in double quotes, and none in single ones */
    ESCAPE_RULE_COUNT
};

static const char *const quote_sets[] = {"\"", "\"'"};

const size_t option_dialect_count = COUNT_OF(quote_sets) * QUOTE_RULE_COUNT * ESCAPE_RULE_COUNT;

struct splitter {
    enum quote_rule quote_rule;
    enum escape_rule escape_rule;
    const char *quotes;
    char open; /* the quote that is open, or 0 */
    struct buffer *words;
};

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_escaped(const struct splitter *splitter, char c)
{
    if (splitter->escape_rule == ESCAPE_SHELL)
        return !splitter->open || (splitter->open == '"' && is_among(c, "\"\\$`"));
    if (splitter->escape_rule == ESCAPE_SPECIAL)
        return is_among(c, splitter->quotes) || is_among(c, " \\");
    return splitter->escape_rule == ESCAPE_ALL;
}

static void end_word(struct buffer *words)
{
    if (words->size && words->data[words->size - 1])
        buffer_append(words, "", 1);
}

static void take_quote(struct splitter *splitter, char quote)
{
    enum quote_rule rule = splitter->quote_rule;
    if (rule != QUOTE_ORDINARY && rule != QUOTE_IGNORED && rule != QUOTE_AS_BLANK)
        splitter->open = (char)(splitter->open ? 0 : quote);
    if (rule == QUOTE_KEPT || rule == QUOTE_ORDINARY)
        buffer_append(splitter->words, &quote, 1);
    else if (rule == QUOTE_TO_SPACE)
        buffer_add_text(splitter->words, " ");
    else if (rule == QUOTE_ENDS_WORD || rule == QUOTE_AS_BLANK)
        end_word(splitter->words);
}

bool option_dialect_split(size_t index, struct bytes options, struct buffer *words)
{
    struct splitter splitter = {
        .quote_rule = (enum quote_rule)(index % QUOTE_RULE_COUNT),
        .escape_rule = (enum escape_rule)(index / QUOTE_RULE_COUNT % ESCAPE_RULE_COUNT),
        .quotes = quote_sets[index / QUOTE_RULE_COUNT / ESCAPE_RULE_COUNT],
        .words = words};
    if ((splitter.escape_rule != ESCAPE_NONE && !bytes_contain(options, "\\")) ||
        (is_among('\'', splitter.quotes) && !bytes_contain(options, "'")))
        return false;
    for (size_t i = 0; i < options.size; i++) {
        char c = options.data[i];
        if (c == '\\' && i + 1 < options.size && is_escaped(&splitter, options.data[i + 1]))
            buffer_append(words, &options.data[++i], 1);
        else if (splitter.open ? c == splitter.open : is_among(c, splitter.quotes))
            take_quote(&splitter, c);
        else if (!splitter.open && is_among(c, " \t\n\v\f\r"))
            end_word(words);
        else
            buffer_append(words, &c, 1);
    }
    end_word(words);
    return true;
}
