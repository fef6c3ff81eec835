/* Checking and normalizing a string of build options. */
#include "runtime/program/options.h"

#include "cache/scan/option_list.h"

/* PoCL 3.1 crashes on a -D or -I that ends the options. */
void options_normalize(struct buffer *all, const char *options, struct error *error)
{
    struct bytes rest = bytes_of(options);
    for (struct build_option option; option_next(&rest, &option);) {
        if ((option.kind == OPTION_DEFINE || option.kind == OPTION_INCLUDE) && !option.value.size)
            error_set(error, CL_INVALID_BUILD_OPTIONS, "the option %.2s has no value",
                      option.text.data);
        size_t quotes = 0;
        for (size_t i = 0; i < option.text.size; i++)
            quotes += option.text.data[i] == '"';
        if (quotes % 2)
            error_set(error, CL_INVALID_BUILD_OPTIONS, "the option %.*s leaves a quote open",
                      BYTES_FORMAT(option.text));
        /* PoCL 3.1 does not split options at tabs or line ends either, so they are joined by
         * spaces. */
        if (option.kind == OPTION_INCLUDE)
            continue;
        if (option.value.size)
            buffer_format(all, " %.2s%.*s", option.text.data, BYTES_FORMAT(option.value));
        else
            buffer_format(all, " %.*s", BYTES_FORMAT(option.text));
    }
}
