/* Tracing a compiler's errors back to the user's own text. */
#include "algo/primitives/explain.h"

#include "algo/primitives/generate.h"

#include <stdlib.h>
#include <string.h>

/* A line of the source, counted within its part. Kiln's own parts have an empty label. */
struct source_place {
    struct bytes label;
    size_t line;
};

static struct source_place find_place(const char *source, size_t line_number)
{
    struct source_place place = {bytes_of(""), 0};
    struct bytes rest = bytes_of(source), line;
    for (; line_number && bytes_split(&rest, '\n', &line); line_number--, place.line++)
        if (line_number > 1 && bytes_start_with(line, PART_MARK))
            place = (struct source_place){bytes_after(line, strlen(PART_MARK)), SIZE_MAX};
    return place;
}

/* An error is "NAME:LINE:COLUMN: error: TEXT", or on PoCL "error: NAME:LINE:COLUMN ...: TEXT".
 * Returns the label of the first, and appends all in that part, since later ones often follow from
 * them. Columns are left out, because subscripted names are longer in the source. */
static struct bytes collect_errors(const char *source, const char *name, const char *log,
                                   struct buffer *errors)
{
    struct bytes label = bytes_of(""), rest = bytes_of(log), line;
    while (bytes_split(&rest, '\n', &line)) {
        const char *end = line.data + line.size,
                   *at = memmem(line.data, line.size, name, strlen(name));
        const char *text = at ? memmem(at, (size_t)(end - at), ": ", 2) : NULL;
        if (!text || at[strlen(name)] != ':' || !bytes_contain(line, "error: "))
            continue;
        struct source_place place = find_place(source, strtoul(at + strlen(name) + 1, NULL, 10));
        label = errors->size ? label : place.label;
        if (bytes_equal(place.label, label))
            buffer_format(errors, "%s line %zu%.*s", errors->size ? ";" : ":", place.line,
                          BYTES_FORMAT(bytes_between(text, end)));
    }
    return label;
}

static bool is_label_of(struct bytes label, const char *prefix, const struct variable *variable)
{
    return bytes_start_with(label, prefix) &&
           bytes_are(bytes_after(label, strlen(prefix)), variable->name);
}

void explain_build_failure(struct call *call, const char *source, const char *name, const char *log)
{
    const cl_int code = CL_BUILD_PROGRAM_FAILURE;
    struct buffer errors = {0};
    struct bytes label = collect_errors(source, name, log, &errors);
    if (bytes_are(label, SOURCE_LABEL))
        error_set(&call->error, code, "the source does not compile%s", buffer_text(&errors));
    for (size_t i = 0; i < call->variable_count; i++) {
        const struct variable *variable = &call->variables[i];
        struct bytes type = variable->element.name;
        if (is_label_of(label, TYPE_LABEL, variable))
            error_set(&call->error, code,
                      "%s is said to be %.*s, which the source does not declare", variable->name,
                      BYTES_FORMAT(type));
        else if (is_label_of(label, NAME_LABEL, variable))
            error_set(&call->error, code,
                      "no variable can be called %s, which is a keyword of OpenCL C or a macro",
                      variable->name);
        else if (is_label_of(label, SIZE_LABEL, variable))
            call_refuse(call,
                        "%s has elements of %zu bytes, but %.*s has another size on the device",
                        variable->name, variable->element.size, BYTES_FORMAT(type));
    }
    for (size_t i = 0; i < call->function_count; i++)
        if (bytes_are(label, call->functions[i].label))
            error_set(&call->error, code, "%s \"%s\" does not compile%s", call->functions[i].label,
                      call->functions[i].text, buffer_text(&errors));
    buffer_free(&errors);
}
