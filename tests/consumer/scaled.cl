/* A kernel whose header must be embedded with it. */
#include "saxpy.cl"
