/* Reading plain typedefs from a program's text.
 *
 * No condition is evaluated. The program did compile, so one of the typedefs of a parameter's type
 * was in force, and if they all agree it does not matter which. The same goes for the macros in
 * them. That holds only if no typedef is hidden from this reader. So it gives up on the whole
 * program at a typedef that it cannot follow, at one in a macro, and at token pasting. */
#include "compile/native/typedefs.h"

#include "base/file.h"
#include "base/table.h"
#include "base/type.h"
#include "cache/scan/lexer.h"
#include "cache/scan/option_list.h"
#include "driver/variables.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_CHAIN 64

/* A name that a typedef or a macro gives to other words. */
struct type_alias {
    UT_hash_handle hh;
    bool is_macro;
    bool has_several_meanings;
    struct bytes meaning; /* tokens, each followed by a space */
    char text[];          /* the name, and then the meaning */
};

struct typedef_reader {
    struct typedefs *typedefs;
    struct buffer directive;   /* its tokens so far, each followed by a space */
    struct buffer declaration; /* the same for a typedef, without what is between braces */
    size_t depth;              /* of braces in that typedef */
    char previous;             /* the first character of the last token */
    bool is_at_start;          /* of a declaration */
};

static const struct type_alias *find(const struct typedefs *typedefs, struct bytes name)
{
    const struct type_alias *alias;
    HASH_FIND(hh, typedefs->aliases, name.data, name.size, alias);
    return alias;
}

static void add_alias(struct typedefs *typedefs, struct bytes name, struct bytes meaning,
                      bool is_macro)
{
    struct type_alias *alias = (struct type_alias *)find(typedefs, name);
    if (alias) {
        bool differs = alias->is_macro != is_macro || !bytes_equal(alias->meaning, meaning);
        alias->has_several_meanings |= differs;
        typedefs->is_unsure |= differs && !(is_macro && alias->is_macro);
        return;
    }
    if ((alias = calloc(1, sizeof *alias + name.size + meaning.size))) {
        memcpy(alias->text, name.data, name.size);
        memcpy(alias->text + name.size, meaning.data, meaning.size);
        alias->meaning = (struct bytes){alias->text + name.size, meaning.size};
        alias->is_macro = is_macro;
        HASH_ADD_KEYPTR(hh, typedefs->aliases, alias->text, name.size, alias);
    }
    if (!alias || !TABLE_ADDED(alias)) {
        typedefs->is_unsure = true;
        free(alias);
    }
}

static void add_token(struct buffer *tokens, struct bytes token)
{
    buffer_add(tokens, token);
    buffer_add_text(tokens, " ");
}

static void end_directive(struct typedef_reader *reader)
{
    struct bytes rest = buffer_bytes(&reader->directive), name;
    if (bytes_start_with(rest, "# define ")) {
        rest = bytes_after(rest, strlen("# define "));
        if (bytes_split(&rest, ' ', &name))
            add_alias(reader->typedefs, name, rest, true);
    }
    buffer_truncate(&reader->directive, 0);
}

static void end_typedef(struct typedef_reader *reader)
{
    struct bytes rest = bytes_after(buffer_bytes(&reader->declaration), strlen("typedef "));
    struct bytes name = bytes_of("");
    const char *start = rest.data;
    for (struct bytes token; bytes_split(&rest, ' ', &token);)
        name = token;
    if (name.size && lexer_is_word_character(name.data[0]))
        add_alias(reader->typedefs, name, bytes_between(start, name.data), false);
    else
        reader->typedefs->is_unsure = true;
    buffer_truncate(&reader->declaration, 0);
}

static void continue_typedef(struct typedef_reader *reader, struct bytes token)
{
    if (bytes_are(token, "{"))
        reader->depth++;
    else if (reader->depth)
        reader->depth -= bytes_are(token, "}");
    else if (bytes_are(token, ";"))
        end_typedef(reader);
    else
        add_token(&reader->declaration, token);
}

static void on_token(void *context, enum finding_kind kind, struct bytes token)
{
    struct typedef_reader *reader = context;
    struct typedefs *typedefs = reader->typedefs;
    char first = token.data[0];
    bool is_typedef = bytes_are(token, "typedef");
    bool is_in_typedef = reader->declaration.size > 0;
    bool is_in_directive = reader->directive.size > 0 || first == '#';
    bool is_paste = reader->previous == '#' && first == '#';
    bool is_digraph = reader->previous == '%' && first == ':';
    typedefs->is_unsure |=
        kind != FOUND_TOKEN || is_paste || is_digraph || (is_in_directive && is_in_typedef) ||
        (is_typedef && (is_in_directive || is_in_typedef || !reader->is_at_start));
    typedefs->has_kernels |= bytes_are(token, "kernel") || bytes_are(token, "__kernel") ||
                             bytes_are(token, "kernel_exec") || bytes_are(token, "__kernel_exec");
    reader->previous = first;

    if (first == '\n' || first == '\r') {
        end_directive(reader);
    } else if (is_in_directive) {
        add_token(&reader->directive, token);
    } else {
        if (is_typedef || is_in_typedef)
            continue_typedef(reader, token);
        reader->is_at_start = first == ';' || first == '{' || first == '}';
    }
}

static void read_text(struct typedefs *typedefs, struct bytes text)
{
    struct typedef_reader reader = {.typedefs = typedefs, .is_at_start = true};
    lexer_read_tokens(text, &(struct lexer_listener){.found = on_token, .context = &reader});
    typedefs->is_unsure |=
        reader.declaration.size || reader.declaration.failed || reader.directive.failed;
    buffer_free(&reader.directive);
    buffer_free(&reader.declaration);
}

static void read_options(struct typedefs *typedefs, const struct plan *plan)
{
    struct buffer options = {0}, lines = {0};
    buffer_format(&options, "%.*s ", BYTES_FORMAT(plan->request->options));
    variables_add_options(backend_driver(plan->backend), &options);
    struct bytes rest = buffer_bytes(&options);
    for (struct build_option option; option_next(&rest, &option);)
        if (option.kind == OPTION_DEFINE)
            option_add_definition(&lines, option.value);
    read_text(typedefs, buffer_bytes(&lines));
    typedefs->is_unsure |= options.failed || lines.failed;
    buffer_free(&options);
    buffer_free(&lines);
}

/* The scan lists a header once for each include of it, so past a limit this gives up. */
static void read_files(struct typedefs *typedefs, const struct plan *plan)
{
    size_t budget = (size_t)8 << 20;
    struct bytes rest = buffer_bytes(&plan->scan.tried_paths);
    for (struct bytes path; bytes_split(&rest, '\0', &path);) {
        struct buffer file = {0};
        int failure = file_read_regular(AT_FDCWD, path.data, budget, &file);
        if (!failure) {
            budget -= file.size;
            read_text(typedefs, buffer_bytes(&file));
        }
        buffer_free(&file);
        if (failure && failure != ENOENT && failure != ENOTDIR && failure != EISDIR) {
            typedefs->is_unsure = typedefs->has_kernels = true;
            break;
        }
    }
}

static bool is_one_of(struct bytes word, const char *const *words)
{
    while (*words && !bytes_are(word, *words))
        words++;
    return *words != NULL;
}

/* Whether the compiler may have its own typedef of this name, which the text does not show. */
static bool may_be_predefined(struct bytes name)
{
    return is_one_of(name, LIST("size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "sampler_t")) ||
           bytes_start_with_any(name, LIST("atomic_", "cl_", "clk_", "memory_", "__"));
}

/* What the words of a type add up to. */
struct specifiers {
    size_t type_count;
    kiln_type type;
    bool is_other; /* a struct, a union, an enum, void or a pointer */
    bool has_sign, is_unsigned;
};

static bool resolve(const struct typedefs *typedefs, struct bytes words, size_t depth,
                    kiln_type *type);

static bool add_word(const struct typedefs *typedefs, struct bytes word, size_t depth,
                     struct specifiers *found)
{
    const struct type_alias *alias = find(typedefs, word);
    if (is_one_of(word, LIST("signed", "unsigned"))) {
        found->has_sign = true;
        found->is_unsigned = bytes_are(word, "unsigned");
    } else if (is_one_of(word, LIST("struct", "union", "enum", "void", "*"))) {
        found->is_other = true;
    } else if (type_parse(word)) {
        found->type = type_parse(word);
        found->type_count++;
    } else if (!is_one_of(word, LIST("const", "volatile", "restrict", "global", "__global", "local",
                                     "__local", "constant", "__constant"))) {
        if (found->is_other) /* a tag */
            return lexer_is_word_character(word.data[0]) && !(alias && alias->is_macro);
        return alias && !alias->has_several_meanings && !may_be_predefined(word) &&
               found->type_count++ == 0 &&
               resolve(typedefs, alias->meaning, depth + 1, &found->type);
    }
    /* A macro with a keyword's name may or may not be in force. */
    return !(alias && alias->is_macro);
}

static bool resolve(const struct typedefs *typedefs, struct bytes words, size_t depth,
                    kiln_type *type)
{
    struct specifiers found = {0};
    for (struct bytes word; bytes_split(&words, ' ', &word);)
        if (depth > LONGEST_CHAIN || !word.size || !add_word(typedefs, word, depth, &found))
            return false;
    if (found.is_other) {
        *type = KILN_UNTYPED;
        return true;
    }
    if (found.has_sign && found.type_count == 0)
        found.type = KILN_INT;
    else if (found.type_count != 1)
        return false;
    /* In kiln_type, each unsigned type follows the signed one of its size. */
    *type = found.type + found.is_unsigned;
    return !found.has_sign || (found.type % 2 && found.type <= KILN_LONG);
}

void typedefs_read(struct typedefs *typedefs, const struct plan *plan)
{
    if (plan_bypass_reason(plan) || plan->driver_bypass_reason.size)
        typedefs->is_unsure = typedefs->has_kernels = true;
    read_options(typedefs, plan);
    read_text(typedefs, plan->request->source);
    struct bytes rest = plan->request->parts, name, text;
    while (request_next_header(&rest, &name, &text))
        read_text(typedefs, text);
    read_files(typedefs, plan);

    kiln_type type;
    for (const struct type_alias *alias = typedefs->aliases; alias; alias = alias->hh.next)
        typedefs->is_unsure |= !alias->is_macro && !resolve(typedefs, alias->meaning, 0, &type);
}

bool typedefs_resolve(const struct typedefs *typedefs, struct bytes name, kiln_type *type)
{
    return !typedefs->is_unsure && resolve(typedefs, name, 0, type);
}

void typedefs_free(struct typedefs *typedefs)
{
    struct type_alias *alias = typedefs->aliases, *next;
    HASH_CLEAR(hh, typedefs->aliases);
    for (; alias; alias = next) {
        next = alias->hh.next;
        free(alias);
    }
}
