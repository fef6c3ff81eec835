/* Times the include scan and the hashing that make a key. */
#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/scan/scan.h"

#include "support.h"

#include <stdlib.h>

static long count_headers(const struct scan *scan)
{
    long count = 0;
    struct bytes rest = buffer_bytes(&scan->includes), include;
    while (fields_next_tagged(&rest, MANIFEST_INCLUDE, &include))
        count++;
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        fail("usage: time-scan FILE OPTIONS HEADER_COUNT ROUNDS");
    file_bytes file = read_file(argv[1]);
    struct scan_input input = {.source = {file.data, file.size}, .options = bytes_of(argv[2])};
    for (long round = parse_number(argv[4]); round > 0; round--) {
        struct scan scan = {0};
        double start = now();
        scan_run(&scan, &input);
        digest_of(input.source);
        digest_of(buffer_bytes(&scan.includes));
        report("seconds", now() - start);
        if (!scan_is_sure(&scan) || count_headers(&scan) < parse_number(argv[3]))
            fail("the scan did not follow every header: %s", buffer_text(&scan.bypass_reason));
        scan_free(&scan);
    }
    free(file.data);
    return 0;
}
