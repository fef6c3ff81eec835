/* A request's tree (tree.h) as files in a private temporary folder. */
#ifndef COMPILE_NATIVE_TREE_FILES_H
#define COMPILE_NATIVE_TREE_FILES_H

#include "base/error.h"
#include "compile/key/request.h"

/* Starts as all zeros. */
struct tree_files {
    struct buffer temporary;
    struct buffer top; /* the tree's own folder, deep inside that one */
};

/* Remove the files whatever the result. */
cl_int tree_files_write(struct tree_files *files, const struct request *request,
                        struct error *error);
void tree_files_remove(struct tree_files *files);

#endif
