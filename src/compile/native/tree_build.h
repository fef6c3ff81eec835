/* Building or compiling a request whose headers are a tree (tree.h). */
#ifndef COMPILE_NATIVE_TREE_BUILD_H
#define COMPILE_NATIVE_TREE_BUILD_H

#include "compile/native/call.h"
#include "compile/native/folder_alias.h"

/* As call_step(). The logs that it appends to name files through `aliases`. */
cl_int tree_build(const struct backend *backend, const struct request *request,
                  struct folder_aliases *aliases, cl_program *program,
                  struct buffer logs[MOST_TARGETS], struct error *error);

#endif
