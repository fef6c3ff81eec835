/* Asks the program for its commands, options and choices. */
#include "shell/help.h"

#include <kiln/kiln.h>
#include <kiln/tune.h>

#include <regex.h>
#include <stdlib.h>

#define MOST_COMMANDS 64

char **matches_of(const char *text, const char *pattern)
{
    regex_t expression;
    assert_int_equal(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    char **found = scratch_keep(calloc(strlen(text) + 1, sizeof *found));
    regmatch_t match[2];
    for (size_t i = 0; regexec(&expression, text, 2, match, i ? REG_NOTBOL : 0) == 0; i++) {
        assert_true(match[0].rm_eo > 0);
        found[i] = text_of("%.*s", (int)(match[1].rm_eo - match[1].rm_so), text + match[1].rm_so);
        text += match[0].rm_eo;
    }
    regfree(&expression);
    return found;
}

static int compare_words(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

char *set_of(const char *text, const char *pattern)
{
    char **words = matches_of(text, pattern), *set = text_of("%s", "");
    size_t count = 0;
    while (words[count])
        count++;
    qsort(words, count, sizeof *words, compare_words);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(words[i], words[i - 1]) != 0)
            set = text_of("%s%s ", set, words[i]);
    return set;
}

char *set_of_words(const char *text)
{
    return set_of(text, "([^ ]+)");
}

static struct process run_line(const char *line)
{
    char **words = matches_of(line, "([^ ]+)");
    words[0] = text_of("%s", KILN_PROGRAM);
    return process_finish(process_start((const char *const *)words));
}

const struct help *every_help(void)
{
    struct help *helps = scratch_keep(calloc(MOST_COMMANDS + 1, sizeof *helps));
    size_t count = 1;
    helps[0].path = "kiln";
    for (struct help *help = helps; help->path; help++) {
        struct process asked = run_line(text_of("%s --help", help->path));
        assert_exit(asked, 0);
        const char *list = strstr(asked.out, "\nCommands:\n");
        help->commands = set_of(list ? list : "", "^  ([a-z]+) ");
        help->options = matches_of(asked.out, "^ +((-[A-Za-z], )?--[a-z-]+( [^ ]+)?)");
        assert_true(*help->commands || *help->options);
        for (char **name = matches_of(help->commands, "([^ ]+)"); *name; name++) {
            assert_true(count < MOST_COMMANDS);
            helps[count++].path = text_of("%s %s", help->path, *name);
        }
    }
    return helps;
}

const char *const lines_before_choices[] = {"kiln solve a --method",
                                            "kiln solve a --precision",
                                            "kiln solve a --stop",
                                            "kiln filter a b.png --border",
                                            "kiln filter a b.png --preset",
                                            "kiln filter a --preset box --output-dir b --format",
                                            NULL};

char *accepted_choices(const char *line)
{
    struct process refused = run_line(text_of("%s ?", line));
    assert_exit(refused, 2);
    char *list = matches_of(refused.err, "(( takes [^ ]+,)|( are [^(]+))")[0];
    assert_non_null(list);
    char *set = text_of("%s", "");
    for (char **word = matches_of(list, "([a-z0-9]+)(:[^ ]+|\\[[^ ]+)?") + 1; *word; word++)
        if (strcmp(*word, "and") != 0)
            set = text_of("%s %s", set, *word);
    return set_of_words(set);
}

char *tuning_cases(void)
{
    kiln *k = kiln_open(NULL);
    assert_non_null(k);
    char *names = text_of("%s", "");
    for (size_t i = 0; kiln_tune_case_name(k, i); i++)
        names = text_of("%s %s", names, kiln_tune_case_name(k, i));
    kiln_close(k);
    return set_of_words(names);
}
