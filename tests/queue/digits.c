/* A number on the device that launches add digits to. */
#include "queue/digits.h"

struct digits digits_make(kiln *owner)
{
    cl_uint zero = 0;
    cl_program program = kiln_program_file(owner, SOURCE_DIR "/tests/queue/digits.cl", NULL);
    struct digits digits = {owner, kiln_kernel(owner, program, "append"),
                            kiln_array(owner, &zero, 1)};
    assert_fine(owner);
    return digits;
}

cl_int digits_append(struct digits digits, int digit, const kiln_when *when)
{
    return kiln_run_when(digits.owner, when, digits.append, kiln_1d(1), digits.number, digit);
}

int digits_read(struct digits digits)
{
    cl_uint number = 0;
    kiln_read(digits.owner, digits.number, &number, sizeof number);
    assert_fine(digits.owner);
    return (int)number;
}

void reopen(const kiln_options *options)
{
    kiln_close(k);
    if (!(k = kiln_open(options)))
        fail_msg("%s", kiln_error(NULL));
}
