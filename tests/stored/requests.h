/* What the samples' user asked for, on the device of driver.c. Stored samples depend on all of it:
 * add to it, but change nothing. */
#ifndef TESTS_STORED_REQUESTS_H
#define TESTS_STORED_REQUESTS_H

#include "support/support.h"

#include <kiln/kiln.h>

#define SAMPLES SOURCE_DIR "/tests/stored/samples"
#define FIXED_DRIVER BUILD_DIR "/tests/libtest_fixed.so"

/* Kiln never connects to this one: it only goes into names. */
#define SAMPLE_SERVER "redis://team.invalid:6379/2"
#define SAMPLE_NAMESPACE "sample"
#define SAMPLE_SECRET "the secret of the samples"

/* A scratch folder with the requests' headers, and none of the user's variables. */
int fixed_enter(void **state);
#define FIXED_TEST(name) cmocka_unit_test_setup_teardown(name, fixed_enter, scratch_leave)

/* Copies a release's samples into the working folder, so that ./cache is its cache. */
void copy_samples(const char *folder);

/* Whether the release's keys are today's. Those of 0.1.0 lack the compiler, so its entries miss. */
bool has_todays_keys(const char *folder);

/* The key that the release gave to source_request(). */
const char *source_key_of(const char *folder);

kiln *fixed_open(void);

/* Fails the test if the kiln has failed. */
void fixed_close(kiln *k);

enum request_kind {
    BUILD_SOURCE,
    BUILD_IL,
    COMPILE_SOURCE,
    COMPILE_IL,
    LINK_LIBRARY,
    LINK_PROGRAM,
    BUILD_WITH_HEADERS,
    REQUEST_COUNT
};

/* Of source_request(). Its fingerprint was its whole key in 0.1.0. */
#define SOURCE_KEY "8b95b1f0102f5514800e79689dad80fe84581efa3f0400a748b2731969bea52c"
#define SOURCE_FINGERPRINT "026e8b63f91ef6dd13de47a42bc3d4d378503dbf59e8a9027cbc559a6b900f93"
const kiln_program_options *source_request(void);
void build_requests(kiln *k, cl_program programs[REQUEST_COUNT]);

/* Only "TILE=4 local=8" passes its check. */
const kiln_tune_options *tuning_request(void);

#endif
