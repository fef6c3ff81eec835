/* Prints the settings that its environment gives. It needs no library from the build folder, which
 * another user may be unable to read. */
#include "base/settings.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(void)
{
    struct error error = {0};
    struct settings settings;
    cl_int status = settings_resolve(&settings, NULL, &error);
    printf("%s: folder=%s finisher=%s trace=%s salt=%s group=%d starts=%d",
           getauxval(AT_SECURE) ? "raised" : "plain", settings.cache_dir, settings.finisher,
           settings.trace, settings.salt, settings.group, settings.finish != KILN_FINISH_OFF);
    fflush(stdout);
    _exit(status != CL_SUCCESS); /* LeakSanitizer cannot examine a setuid process */
}
