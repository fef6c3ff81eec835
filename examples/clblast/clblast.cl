/* The kernels that run before and after CLBlast's routine. */

kernel void fill(global float *x, global float *y)
{
    size_t i = get_global_id(0);
    x[i] = i % 100;
    y[i] = i % 7;
}

kernel void square(global float *y)
{
    size_t i = get_global_id(0);
    y[i] *= y[i];
}
