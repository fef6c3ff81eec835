/* The layer's global state. */
#include "layer/layer.h"

cl_icd_dispatch next;
struct settings layer_settings;

static _Thread_local bool stands_aside;

void kiln_layer_stand_aside(bool aside)
{
    stands_aside = aside;
}

bool layer_stands_aside(void)
{
    return stands_aside;
}
