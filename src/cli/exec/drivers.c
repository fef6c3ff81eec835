/* Joins OCL_ICD_FILENAMES and the vendors' folder into one folder of .icd files. */
#include "cli/exec/drivers.h"

#include "cli/exec/environment.h"
#include "cli/exec/inspect.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "os/library.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both have a line for each driver. */
struct drivers {
    char *names;
    char *files; /* starts with a line end */
    size_t count;
};

/* Khronos's loader lists a driver once however often it is named, and ocl-icd each time. */
static void add_driver(struct drivers *drivers, const char *name)
{
    char *file = os_search_library(name, NULL);
    char *line = format_text("\n%s\n", file ? file : name);
    if (*name && !strchr(name, '\n') && !strstr(drivers->files, line)) {
        append_text(&drivers->files, "%s", line + 1);
        append_text(&drivers->names, "%s\n", name);
        drivers->count++;
    }
    free(line);
    free(file);
}

/* In the order of readdir(), as loaders take them. */
static glob_t list_folder(const char *folder)
{
    char *pattern = NULL;
    for (const char *letter = folder; *letter; letter++)
        append_text(&pattern, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    append_text(&pattern, "/*.icd");
    glob_t files = {0};
    glob(pattern, GLOB_NOSORT | GLOB_PERIOD, NULL, &files);
    free(pattern);
    return files;
}

static struct drivers list_drivers(void)
{
    struct drivers drivers = {.names = format_text("%s", ""), .files = format_text("\n")};
    char *given = format_text("%s", variable_value("OCL_ICD_FILENAMES")), *rest = NULL;
    for (char *name = strtok_r(given, ":", &rest); name; name = strtok_r(NULL, ":", &rest))
        add_driver(&drivers, name);
    free(given);

    const char *vendors = variable_value("OCL_ICD_VENDORS");
    glob_t files = list_folder(vendors ? vendors : STANDARD_VENDORS_FOLDER);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char name[PATH_MAX];
        FILE *file = fopen(files.gl_pathv[i], "re");
        if (file && fgets(name, sizeof name, file)) {
            name[strcspn(name, "\n")] = '\0';
            add_driver(&drivers, name);
        }
        if (file)
            fclose(file);
    }
    globfree(&files);
    return drivers;
}

static bool write_file(const char *path, const char *text, size_t size)
{
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(text, 1, size, file) == size;
    return file && fclose(file) == 0 && written;
}

/* The file system chooses the files' order, so they are made first and then filled in that. */
static bool fill_folder(const char *folder, const struct drivers *drivers)
{
    bool written = true;
    for (size_t i = 0; written && i < drivers->count; i++) {
        char *path = format_text("%s/%zu.icd", folder, i);
        written = write_file(path, "", 0);
        free(path);
    }
    glob_t files = list_folder(folder);
    const char *line = drivers->names;
    for (size_t i = 0; written && *line && i < files.gl_pathc; i++) {
        size_t size = strcspn(line, "\n") + 1;
        written = write_file(files.gl_pathv[i], line, size);
        line += size;
    }
    globfree(&files);
    return written;
}

static void remove_folder(const char *folder)
{
    glob_t files = list_folder(folder);
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    rmdir(folder);
}

static enum status publish(const char *folder, const struct drivers *drivers)
{
    char *draft = format_text("%s-XXXXXX", folder);
    enum status status = STATUS_DONE;
    if (!mkdtemp(draft) || !fill_folder(draft, drivers))
        status = FAIL("cannot write %s: %s. TMPDIR can name another place", draft, strerror(errno));
    /* Renaming fails if an earlier run has left the folder, with the same contents. */
    if (status || rename(draft, folder))
        remove_folder(draft);
    free(draft);

    /* Whoever can write there chooses the code that the program loads. */
    struct stat found;
    if (!status && (lstat(folder, &found) || !S_ISDIR(found.st_mode) || found.st_uid != geteuid() ||
                    found.st_mode & (S_IWGRP | S_IWOTH)))
        return FAIL("%s is not a private folder of yours. TMPDIR can name another place", folder);
    return status;
}

enum status drivers_write_folder(char **folder)
{
    struct drivers drivers = list_drivers();
    unsigned char digest[crypto_generichash_BYTES_MIN];
    char name[2 * sizeof digest + 1];
    crypto_generichash(digest, sizeof digest, (unsigned char *)drivers.names, strlen(drivers.names),
                       NULL, 0);
    char *parent = environment_temporary_folder();
    *folder = format_text("%s/kiln-drivers-%u-%s", parent, geteuid(),
                          sodium_bin2hex(name, sizeof name, digest, sizeof digest));
    enum status status = publish(*folder, &drivers);
    free(parent);
    free(drivers.names);
    free(drivers.files);
    return status;
}
