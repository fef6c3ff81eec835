/* An open kiln for tests that are not about the cache folder. */
#ifndef TESTS_RUNTIME_FIXTURE_H
#define TESTS_RUNTIME_FIXTURE_H

#include "support/support.h"

#include <kiln/kiln.h>

#include <dlfcn.h>
#include <pthread.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Opened before each KILN_TEST, with the cache off. The test fails if it leaves an error there. */
extern kiln *k;

int fixture_open(void **state);
int fixture_close(void **state);
#define KILN_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

#define assert_fine(kiln) assert_string_equal(kiln_error(kiln), "")

/* Checks the sticky error, and clears it. */
#define assert_failed(kiln, code, part)                                                            \
    do {                                                                                           \
        assert_contains(kiln_error(kiln), part);                                                   \
        assert_int_equal(kiln_error_clear(kiln), code);                                            \
    } while (0)

/* For tests that meet a fault of that driver which Kiln cannot hide. */
#define IS_ON_INTEL_CPU kiln_device_matches(kiln_device_describe(k), "platform=intel,cpu")

/* For tests that need the driver to say how much local memory a kernel declares. */
void skip_unless_local_memory_is_reported(void);

/* A kernel `answer` that writes the macro VALUE. */
extern const char answer_source[];

/* What a kernel with one `global int *` parameter writes there. */
int answer_of(kiln *owner, cl_kernel kernel);
int answer_of_program(kiln *owner, cl_program program);

cl_uint references_to_context(cl_context context);
cl_uint mappings_of(cl_mem memory);

/* Starts a thread, for the caller to join, that completes a user event. It pauses first, which only
 * gives a call that should wait the time to show that it does not. */
pthread_t complete_soon(cl_event gate);

/* For a test's own definition of an OpenCL function, which the library then calls. */
#define STAND_IN __attribute__((visibility("default")))
#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

#endif
