/* ViennaCL's CSR product, and its CG with its Jacobi preconditioner, on Kiln's device. */
#include "contender.h"
#include "plain.h"

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/jacobi_precond.hpp>
#include <viennacl/linalg/prod.hpp>

#include <memory>

namespace
{

template <typename real> struct peer {
    using matrix = viennacl::compressed_matrix<real>;
    matrix a;
    viennacl::vector<real> b, x;
    using preconditioner = viennacl::linalg::jacobi_precond<matrix>;
    std::unique_ptr<preconditioner> diagonal;

    peer(const linear_system *system, bool solves) : b(system->n), x(system->n)
    {
        a.set(system->row_starts, system->columns, static_cast<const real *>(system->values),
              system->n, system->n, system->entries);
        const real *host_b = static_cast<const real *>(system->b);
        viennacl::fast_copy(host_b, host_b + system->n, b.begin());
        if (solves)
            diagonal.reset(new preconditioner(a, viennacl::linalg::jacobi_tag()));
    }

    static void multiply(const contender *self, size_t count)
    {
        peer *p = static_cast<peer *>(self->state);
        while (count-- > 0)
            p->x = viennacl::linalg::prod(p->a, p->b);
        viennacl::backend::finish();
    }

    static void solve(const contender *self, size_t count)
    {
        peer *p = static_cast<peer *>(self->state);
        viennacl::linalg::cg_tag limits(0, static_cast<unsigned>(count));
        p->x = viennacl::linalg::solve(p->a, p->b, limits, *p->diagonal);
        viennacl::backend::finish();
        if (limits.iters() != count)
            fail("ViennaCL stopped early");
    }

    static void read(const contender *self, void *result)
    {
        peer *p = static_cast<peer *>(self->state);
        viennacl::fast_copy(p->x.begin(), p->x.end(), static_cast<real *>(result));
    }

    static void close(const contender *self)
    {
        delete static_cast<peer *>(self->state);
    }

    static contender open(const linear_system *system, bool solves)
    {
        return {"viennacl", !solves, solves ? solve : multiply, read, new peer(system, solves),
                close};
    }
};

contender open_on_device(const linear_system *system, bool solves)
{
    static plain opencl;
    if (!opencl.context) {
        opencl = plain_open();
        viennacl::ocl::setup_context(0, opencl.context, opencl.device, opencl.queue);
    }
    return (system->is_double ? peer<double>::open : peer<float>::open)(system, solves);
}

} // namespace

size_t peer_open(const linear_system *system, contender *added)
{
    *added = open_on_device(system, true);
    return 1;
}

size_t multiply_peer_open(const linear_system *system, contender *added)
{
    *added = open_on_device(system, false);
    return 1;
}
