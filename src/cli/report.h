/* What the program says to people, and how it ends. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

/* Every function of the program that can fail has said why by the time that it returns one. */
enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_NOT_CONVERGED = 3
};

/* printf() for results that hold names. Here and in messages, control characters are spelled out as
 * base/printable.h describes. */
__attribute__((format(printf, 1, 2))) void print(const char *format, ...);

/* Writes one line, which starts with "kiln: ". */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

/* Report, and give the status. Macros, so that static analysis sees the result. */
#define FAIL(...) (report(__VA_ARGS__), STATUS_FAILED)
#define FAIL_USAGE(...) (report(__VA_ARGS__), STATUS_USAGE)

#endif
