/* Solves a small sparse system, by the method that suits it. */
#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    /*  2 -1  .
     * -1  2 -1
     *  . -1  2 */
    const uint32_t row_starts[] = {0, 2, 5, 7}, columns[] = {0, 1, 0, 1, 2, 1, 2};
    const float values[] = {2, -1, -1, 2, -1, -1, 2}, b[] = {0, 0, 4};
    float x[3];

    kiln *k = kiln_open(NULL);
    kiln_solver *solver = kiln_solver_create(
        k, KILN_SOLVER_OPTIONS(.type = KILN_FLOAT, .n = 3, .row_starts = row_starts,
                               .columns = columns, .values_array = KILN_INPUT(values)));
    const kiln_solution *solution = kiln_solve(
        k, solver, KILN_SOLVE_OPTIONS(.b_array = KILN_INPUT(b), .x_array = KILN_OUTPUT(x)));
    if (solution)
        printf("%s: %s\n", solution->method_name, solution->message);
    else
        fprintf(stderr, "%s\n", kiln_error(k));
    bool converged = solution && solution->converged;
    if (converged)
        printf("x = %.4g %.4g %.4g\n", x[0], x[1], x[2]);
    kiln_close(k);
    return converged ? 0 : 1;
}
