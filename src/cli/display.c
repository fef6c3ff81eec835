/* Prints JSON, and formats sizes and times for people. */
#include "cli/display.h"

#include "base/printable.h"
#include "cli/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const struct command_option json_option = {.name = "json", .help = "Print JSON"};

/* jansson escapes only the control characters below the space. Its text is valid UTF-8, so a byte
 * from 0x80 to 0xbf is never the start of one. */
static void print_escaping_controls(struct bytes json)
{
    while (json.size) {
        unsigned code = (unsigned char)json.data[0];
        size_t size = code == 0x7f || code >= 0xc0 ? printable_control_size(json, &code) : 0;
        if (size)
            printf("\\u%04x", code);
        else
            putchar(json.data[0]);
        json = bytes_after(json, size ? size : 1);
    }
}

enum status print_json(json_t *value, const json_error_t *error)
{
    if (!value)
        return FAIL("cannot make the JSON: %s", error ? error->text : "out of memory");
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(value);
    if (!text)
        return FAIL("out of memory");
    print_escaping_controls(bytes_of(text));
    putchar('\n');
    free(text);
    return STATUS_DONE;
}

struct quantity format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    double amount = (double)bytes;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    struct quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
    return quantity;
}

struct quantity format_seconds(double seconds)
{
    struct quantity quantity;
    if (seconds >= 1 || seconds == 0)
        snprintf(quantity.text, sizeof quantity.text, "%.2f s", seconds);
    else
        snprintf(quantity.text, sizeof quantity.text, "%.*f ms", seconds < 0.001 ? 3 : 1,
                 seconds * 1000);
    return quantity;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

int trimmed_length(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return (int)length;
}

struct quantity format_time(int64_t seconds)
{
    struct quantity quantity = {"?"};
    struct tm local;
    if (localtime_r(&(time_t){(time_t)seconds}, &local))
        strftime(quantity.text, sizeof quantity.text, "%Y-%m-%d %H:%M", &local);
    return quantity;
}

json_t *text_as_json(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = format_text("%s", text);
    for (char *at = plain; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(plain);
    free(plain);
    return string;
}
