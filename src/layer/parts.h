/* How the layer's start-up reaches the files that wrap OpenCL functions for caching. */
#ifndef LAYER_PARTS_H
#define LAYER_PARTS_H

#include <CL/cl_icd.h>

/* Each puts the functions of its file into the layer's table. */
void program_install(cl_icd_dispatch *table);
void build_install(cl_icd_dispatch *table);
void link_install(cl_icd_dispatch *table);
void kernel_install(cl_icd_dispatch *table);
void replay_install(cl_icd_dispatch *table);

/* These free the records of what the application never released. No other thread may be in the
 * layer. Kernels go first, because they use their programs. */
void kernel_forget_all(void);
void program_forget_all(void);

#endif
