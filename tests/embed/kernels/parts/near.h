/* Found beside its includer. */
#ifndef NEAR_H
#define NEAR_H

#include "../../common/shared.h"
#include "quoted.h"

#define NEAR 1

#ifdef BROKEN
#error on line eleven
#endif

#endif
