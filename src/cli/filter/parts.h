/* What the parts of `kiln filter` share: source.c loads the picture and the weights, and
 * destination.c converts and saves the result. */
#ifndef CLI_FILTER_PARTS_H
#define CLI_FILTER_PARTS_H

#include "cli/report.h"
#include "formats/grid.h"
#include "formats/picture.h"

#include <kiln/device.h>
#include <kiln/filter.h>

struct destination {
    const char *path;
    enum picture_format format;
    int quality;
    double white; /* the float that becomes white; 0 until it is known */
};

/* From text or .npy. The caller frees weights->values. */
enum status weights_load(const char *path, struct grid *weights);

/* Leaves the pixels as uint8, uint16, float32 or float64, the last only on a device with double
 * precision. Free the picture after a failure too. */
enum status source_load(const char *path, const kiln_device_info *device,
                        const struct destination *destination, struct picture *picture);

/* The facts about the weights that decide the output's type and sign. */
struct weights_summary {
    double sum, magnitude; /* of the weights, and of their absolute values */
    bool has_negative;
};
struct weights_summary weights_summarise(const kiln_filter_info *info);

/* The type in which the filter's result loses nothing that the format could hold. */
enum npy_type destination_type(const struct destination *destination, enum npy_type input,
                               struct weights_summary weights);

/* Whether sums lose their sign, since half of the edges would be clipped to black otherwise. */
bool destination_is_absolute(const struct destination *destination, struct weights_summary weights);

/* Call it before filtering. It checks that the picture can be saved, and sets `white`. */
enum status destination_prepare(struct destination *destination, const struct picture *picture);

/* Converts the picture to what the format holds, says so, and saves it. */
enum status destination_save(const struct destination *destination, struct picture *picture);

#endif
