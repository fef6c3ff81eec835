/* Finds the command that the arguments name, parses its options and runs it. */
#include "cli/command.h"

#include "cli/memory.h"
#include "formats/input_file.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns, beside letters. */
enum {
    CODE_OPERAND = 1,
    CODE_FIRST_OPTION = 256
};

struct command_parser {
    struct command_line line;
    const char *path;
    size_t option_count;
    struct option *long_options;
    char *letters;
    bool wants_help;
};

static int code_of(const struct command *command, size_t index)
{
    char letter = command->options[index]->letter;
    return letter ? letter : CODE_FIRST_OPTION + (int)index;
}

static struct command_parser parser_create(const struct command *command, const char *path,
                                           size_t words)
{
    struct command_parser parser = {.line.command = command, .path = path};
    while (command->options && command->options[parser.option_count])
        parser.option_count++;
    parser.line.operands.items = allocate(words, sizeof(char *));
    parser.line.given.items = allocate(words, sizeof(char *));
    parser.line.values = allocate(parser.option_count, sizeof(struct word_list));
    parser.long_options = allocate(parser.option_count + 2, sizeof(struct option));
    /* "-" lets options follow operands under POSIXLY_CORRECT too, and ":" silences getopt. */
    parser.letters = format_text("-:h");

    for (size_t i = 0; i < parser.option_count; i++) {
        const struct command_option *option = command->options[i];
        parser.line.values[i].items = allocate(words, sizeof(char *));
        parser.long_options[i] =
            (struct option){.name = option->name,
                            .has_arg = option->value ? required_argument : no_argument,
                            .val = code_of(command, i)};
        if (option->letter)
            append_text(&parser.letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    parser.long_options[parser.option_count] = (struct option){.name = "help", .val = 'h'};
    return parser;
}

static void parser_destroy(struct command_parser *parser)
{
    for (size_t i = 0; i < parser->option_count; i++)
        free(parser->line.values[i].items);
    free(parser->line.values);
    free(parser->line.operands.items);
    free(parser->line.given.items);
    free(parser->long_options);
    free(parser->letters);
}

static enum status add_operand(struct command_parser *parser, const char *word)
{
    if (!parser->line.command->operands)
        return FAIL_USAGE("unexpected '%s'; see '%s --help'", word, parser->path);
    parser->line.operands.items[parser->line.operands.count++] = word;
    return STATUS_DONE;
}

static enum status refuse_option(const struct command_parser *parser, const char *word)
{
    return FAIL_USAGE("unknown option '%s'; see '%s --help'", word, parser->path);
}

/* `word` is the argument that getopt_long made `code` from. */
static enum status add_option(struct command_parser *parser, int code, const char *word)
{
    if (code == ':')
        return FAIL_USAGE("%s needs a value; see '%s --help'", word, parser->path);
    for (size_t i = 0; i < parser->option_count; i++) {
        if (code != code_of(parser->line.command, i))
            continue;
        const struct command_option *option = parser->line.command->options[i];
        struct word_list *values = &parser->line.values[i];
        if (values->count > 0 && option->value && !option->repeats)
            return FAIL_USAGE("--%s is given twice", option->name);
        if (values->count == 0 || option->value)
            values->items[values->count++] = option->value ? optarg : "";
        if (option->value)
            parser->line.given.items[parser->line.given.count++] = optarg;
        return STATUS_DONE;
    }
    return refuse_option(parser, word);
}

/* getopt_long would accept any prefix of a name, which a later option could then make ambiguous. */
static enum status check_long_option(const struct command_parser *parser, const char *word)
{
    if (!word || strncmp(word, "--", 2) != 0 || !word[2])
        return STATUS_DONE;
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    for (const struct option *option = parser->long_options; option->name; option++) {
        if (strlen(option->name) != length || strncmp(option->name, name, length) != 0)
            continue;
        if (name[length] && option->has_arg == no_argument)
            return FAIL_USAGE("--%s takes no value", option->name);
        return STATUS_DONE;
    }
    return refuse_option(parser, word);
}

static enum status parse(struct command_parser *parser, int count, char **arguments)
{
    enum status status = STATUS_DONE;
    while (!status && !parser->wants_help) {
        const char *word = arguments[optind];
        if (check_long_option(parser, word))
            return STATUS_USAGE;
        int code = getopt_long(count, arguments, parser->letters, parser->long_options, NULL);
        if (code == -1)
            break;
        if (code == 'h')
            parser->wants_help = true;
        else if (code == CODE_OPERAND)
            status = add_operand(parser, optarg);
        else
            status = add_option(parser, code, word);
        if (code == CODE_OPERAND && parser->line.command->operands_end_options)
            break;
    }
    /* What follows "--". */
    while (!status && !parser->wants_help && optind < count)
        status = add_operand(parser, arguments[optind++]);
    return status;
}

static size_t count_standard_inputs(struct word_list words)
{
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += input_file_is_standard(words.items[i]);
    return count;
}

static enum status check_standard_input(const struct command_parser *parser)
{
    if (parser->line.command->operands_end_options)
        return STATUS_DONE;
    size_t count = count_standard_inputs(parser->line.operands);
    for (size_t i = 0; i < parser->option_count; i++)
        count += count_standard_inputs(parser->line.values[i]);
    return count > 1 ? FAIL_USAGE("- is standard input, which can be given only once")
                     : STATUS_DONE;
}

static enum status execute_single(const struct command *command, const char *path, int count,
                                  char **arguments)
{
    struct command_parser parser = parser_create(command, path, (size_t)count);
    enum status status = parse(&parser, count, arguments);
    if (!status && !parser.wants_help)
        status = check_standard_input(&parser);
    if (parser.wants_help)
        command_print_help(command, path, stdout);
    else if (!status)
        status = command->run(&parser.line);
    parser_destroy(&parser);
    return status;
}

/* Reports the error and returns NULL if `group` is no group, or has no such command. */
static const struct command *find_command(const struct command *group, const char *path,
                                          const char *word)
{
    for (size_t i = 0; group->commands && group->commands[i]; i++)
        if (strcmp(word, group->commands[i]->name) == 0)
            return group->commands[i];
    report("%s '%s'; see '%s --help'",
           !group->commands ? "unexpected"
           : word[0] == '-' ? "expected a command before"
                            : "unknown command",
           word, path);
    return NULL;
}

/* `words` lead from the group to one of its commands, and end with NULL. */
static enum status print_help_of(const struct command *group, const char *path, char **words)
{
    const struct command *command = group;
    char *longer_path = format_text("%s", path);
    for (; command && *words; words++) {
        command = find_command(command, longer_path, *words);
        append_text(&longer_path, " %s", *words);
    }
    if (command)
        command_print_help(command, longer_path, stdout);
    free(longer_path);
    return command ? STATUS_DONE : STATUS_USAGE;
}

static enum status execute_group(const struct command *group, const char *path, int count,
                                 char **arguments)
{
    if (count < 2) {
        command_print_help(group, path, stderr);
        return STATUS_USAGE;
    }
    const char *word = arguments[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help_of(group, path, arguments + 2);
    const struct command *command = find_command(group, path, word);
    if (!command)
        return STATUS_USAGE;
    char *longer_path = format_text("%s %s", path, word);
    enum status status = command_execute(command, longer_path, count - 1, arguments + 1);
    free(longer_path);
    return status;
}

enum status command_execute(const struct command *command, const char *path, int count,
                            char **arguments)
{
    return command->commands ? execute_group(command, path, count, arguments)
                             : execute_single(command, path, count, arguments);
}
