/* Kiln: OpenCL for C programmers. This header is all of libkiln; kiln/base.h has the rules that
 * every function follows. */
#ifndef KILN_H
#define KILN_H

#include <kiln/argument.h>
#include <kiln/base.h>
#include <kiln/binary.h>
#include <kiln/buffer.h>
#include <kiln/cache.h>
#include <kiln/device.h>
#include <kiln/error.h>
#include <kiln/event.h>
#include <kiln/filter.h>
#include <kiln/histogram.h>
#include <kiln/image.h>
#include <kiln/kernel.h>
#include <kiln/launch.h>
#include <kiln/matrix.h>
#include <kiln/object.h>
#include <kiln/open.h>
#include <kiln/options.h>
#include <kiln/primitives.h>
#include <kiln/profile.h>
#include <kiln/program.h>
#include <kiln/queue.h>
#include <kiln/random.h>
#include <kiln/rectangle.h>
#include <kiln/sampler.h>
#include <kiln/scratch.h>
#include <kiln/shared.h>
#include <kiln/solve.h>
#include <kiln/sort.h>
#include <kiln/svm.h>
#include <kiln/team.h>
#include <kiln/tune.h>
#include <kiln/type.h>
#include <kiln/variables.h>
#include <kiln/vector.h>
#include <kiln/when.h>
#include <kiln/work_group.h>

#endif
