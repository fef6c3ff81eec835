/* Matches words of the form NAME=TEXT with a kernel's parameters. */
#include "cli/run/names.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

static int name_length(const char *word)
{
    return (int)strcspn(word, "=");
}

const char *assigned_text(const char *word)
{
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : "";
}

bool is_assignment(const char *word)
{
    return name_length(word) && *assigned_text(word);
}

/* Whether two words, each NAME or NAME=TEXT, have the same name. */
static bool same_name(const char *one, const char *other)
{
    return name_length(one) == name_length(other) && !memcmp(one, other, (size_t)name_length(one));
}

enum status check_assignments(struct word_list assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        const char *word = assignments.items[i];
        if (!is_assignment(word))
            return FAIL_USAGE("'%s' is not of the form NAME=VALUE", word);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (same_name(word, assignments.items[earlier]))
                return FAIL_USAGE("argument '%.*s' is given twice", name_length(word), word);
    }
    return STATUS_DONE;
}

void names_borrow(struct named_signature *named, const kiln_signature *real,
                  struct word_list assignments)
{
    named->signature = *real;
    named->signature.parameters = named->pointers =
        allocate(real->parameter_count, sizeof *named->pointers);
    named->parameters = allocate(real->parameter_count, sizeof *named->parameters);
    for (size_t i = 0; i < real->parameter_count; i++) {
        const char *word = i < assignments.count ? assignments.items[i] : NULL;
        named->parameters[i] = *real->parameters[i];
        named->parameters[i].name =
            word ? format_text("%.*s", name_length(word), word) : format_text("argument%zu", i + 1);
        named->pointers[i] = &named->parameters[i];
    }
}

void names_free(struct named_signature *named)
{
    for (size_t i = 0; i < named->signature.parameter_count; i++)
        free((char *)named->parameters[i].name);
    free(named->parameters);
    free(named->pointers);
}

enum status refuse_name(const kiln_signature *signature, const char *problem, const char *word)
{
    char *parameters = format_text("%s", "");
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const kiln_parameter *parameter = signature->parameters[i];
        append_text(&parameters, "%s%s%s %s", i ? ", " : "",
                    parameter->kind == KILN_PARAMETER_LOCAL ? "local " : "", parameter->type_name,
                    parameter->name);
    }
    report("%s '%.*s'; the kernel is %s(%s)", problem, name_length(word), word, signature->name,
           parameters);
    free(parameters);
    return STATUS_USAGE;
}

size_t find_parameter(const kiln_signature *signature, const char *word)
{
    size_t index = 0;
    while (index < signature->parameter_count &&
           !same_name(word, signature->parameters[index]->name))
        index++;
    return index;
}

const char *find_assignment(struct word_list assignments, const kiln_parameter *parameter)
{
    for (size_t i = 0; i < assignments.count; i++)
        if (same_name(assignments.items[i], parameter->name))
            return assigned_text(assignments.items[i]);
    return NULL;
}

enum status match_assignments(const kiln_signature *signature, struct word_list assignments)
{
    for (size_t i = 0; i < assignments.count; i++)
        if (find_parameter(signature, assignments.items[i]) == signature->parameter_count)
            return refuse_name(signature, "unknown argument", assignments.items[i]);
    for (size_t i = 0; i < signature->parameter_count; i++)
        if (!find_assignment(assignments, signature->parameters[i]))
            return refuse_name(signature, "missing argument", signature->parameters[i]->name);
    return STATUS_DONE;
}
