/* Loads libtiff, gives it the bytes of a file, and collects its failures. */
#include "formats/picture/tiff/file.h"

#include "base/file.h"
#include "os/loading.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Directories and strips may point to the same bytes, so a small file could be read for hours. */
#define MOST_REREADS 64
#define SPARE_READS ((uint64_t)64 << 20)

struct libtiff_functions libtiff;
static struct format_error load_failure;

/* Before libtiff 4.5, the handlers are told nothing reliable about the file. */
static _Thread_local struct tiff_file *current;

static void note_failure(struct tiff_file *file, const char *reason)
{
    if (!*file->failure.text)
        format_explain(&file->failure, "%s", reason);
}

PRINTF_LIKE(2, 0) static void handle_error(const char *module, const char *format, va_list values)
{
    (void)module;
    char message[200];
    vsnprintf(message, sizeof message, format, values);
    if (current && !*current->failure.text)
        format_explain(&current->failure, "%s%s",
                       current->is_writing ? "" : "the TIFF is damaged: ", message);
}

/* After most warnings about pixels the library would go on with made-up ones. */
PRINTF_LIKE(2, 0) static void handle_warning(const char *module, const char *format, va_list values)
{
    if (!current)
        return;
    if (strstr(format, "Defining non-color channels as ExtraSamples"))
        current->lacks_alpha_tag = true;
    bool is_harmless = strstr(format, "Old-style") || strstr(format, "exceeds expected") ||
                       strstr(format, "progressive");
    if (current->is_decoding && !is_harmless)
        handle_error(module, format, values);
}

static void load(void)
{
#define DESCRIBE(name) {"TIFF" #name, (void *)&libtiff.name},
    static const struct os_function functions[] = {LIBTIFF_FUNCTIONS(DESCRIBE)};
    const char *failure = os_load_functions(LIBTIFF_NAME, functions, COUNT_OF(functions));
    if (failure) {
        format_explain(&load_failure, "libtiff cannot be loaded (%s)", failure);
        return;
    }
    libtiff.SetErrorHandler(handle_error);
    libtiff.SetWarningHandler(handle_warning);
}

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t wanted)
{
    struct tiff_file *file = handle;
    const struct tiff_source *source = &file->source;
    if (!file->is_writing && file->bytes_read > MOST_REREADS * source->size + SPARE_READS) {
        note_failure(file, "the TIFF is damaged: its parts overlap again and again");
        return 0;
    }
    uint64_t start = MIN(MIN(file->position, source->size) + file->shift, source->size);
    size_t size = MIN((uint64_t)wanted, source->size - start), done = 0;
    if (source->bytes)
        memcpy(to, source->bytes + start, done = size);
    for (ssize_t count = 1; done < size && count > 0; done += (size_t)MAX(count, 0))
        if ((count = pread(source->descriptor, (char *)to + done, size - done,
                           (off_t)(start + done))) < 0)
            note_failure(file, strerror(errno));
    if (done < (size_t)wanted)
        note_failure(file, "the file is cut short");
    file->position += done;
    file->bytes_read += done;
    return (tmsize_t)done;
}

bool tiff_find_text(const struct tiff_file *file, uint64_t start, uint64_t end, const char *text)
{
    char bytes[1 << 16];
    if (end <= start || end - start > sizeof bytes)
        return false;
    struct tiff_file aside = {.source = file->source, .position = start};
    tmsize_t size = read_bytes(&aside, bytes, (tmsize_t)(end - start));
    return memmem(bytes, (size_t)size, text, strlen(text)) != NULL;
}

static tmsize_t write_bytes(thandle_t handle, void *from, tmsize_t size)
{
    struct tiff_file *file = handle;
    int failure = file_write_at(file->source.descriptor, (off_t)file->position,
                                (struct bytes){from, (size_t)size});
    if (failure) {
        note_failure(file, strerror(failure));
        return 0;
    }
    file->position += (uint64_t)size;
    file->source.size = MAX(file->source.size, file->position);
    return size;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin)
{
    struct tiff_file *file = handle;
    uint64_t base = origin == SEEK_END   ? file->source.size
                    : origin == SEEK_CUR ? file->position
                                         : 0;
    return file->position = base + offset;
}

static toff_t measure(thandle_t handle)
{
    return ((struct tiff_file *)handle)->source.size;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

void tiff_begin(struct tiff_file *file)
{
    current = file;
    *file->failure.text = '\0';
}

bool tiff_open(struct tiff_file *file, const char *mode, struct format_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*load_failure.text)
        return FORMAT_FAIL(error, "%s", load_failure.text);
    tiff_begin(file);
    file->is_writing = *mode == 'w';
    file->tiff = libtiff.ClientOpen("TIFF", mode, file, read_bytes, write_bytes, seek, leave_open,
                                    measure, NULL, NULL);
    return file->tiff || TIFF_FAIL(file, error);
}

void tiff_close(struct tiff_file *file)
{
    tiff_begin(file);
    if (file->tiff)
        libtiff.Cleanup(file->tiff);
    file->tiff = NULL;
    current = NULL;
}

void tiff_explain(const struct tiff_file *file, struct format_error *error)
{
    const char *otherwise = file->is_writing ? "libtiff has failed" : "the TIFF is damaged";
    format_explain(error, "%s", *file->failure.text ? file->failure.text : otherwise);
}

uint16_t tiff_short(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    uint16_t value;
    return libtiff.GetFieldDefaulted(tiff, tag, &value) ? value : otherwise;
}

uint32_t tiff_long(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    uint32_t value;
    return libtiff.GetFieldDefaulted(tiff, tag, &value) ? value : otherwise;
}
