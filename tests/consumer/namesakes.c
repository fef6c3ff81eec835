/* Functions of the user's own, with names that Kiln has inside. Kiln must never call them. */
#include <stdlib.h>

void buffer_add(void);
void error_set(void);
void settings_resolve(void);

void buffer_add(void)
{
    abort();
}

void error_set(void)
{
    abort();
}

void settings_resolve(void)
{
    abort();
}
