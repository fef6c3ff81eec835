/* Replacing a library in an unmodified program. An auditor is a module that glibc's dynamic linker
 * loads first, and then shows each file that it is about to try, whether for an RPATH,
 * LD_LIBRARY_PATH or dlopen(). It has a C library of its own, and shares only the environment's
 * strings with the program.
 *
 * auditor.c is the half that talks to the linker. It is compiled into that module alone, whose
 * other half defines the function below. */
#ifndef OS_AUDITOR_H
#define OS_AUDITOR_H

/* The variable that lists a program's auditors, separated by colons. */
#define OS_AUDITOR_VARIABLE "LD_AUDIT"

/* Returns the file to try in place of `path`, or `path` itself. `requester` is the path of the
 * library that asks for it. The linker shows a bare name first, and then each path that it tries.
 */
const char *auditor_choose_library(const char *path, const char *requester);

#endif
