/* A kernel follows the host's pointers through shared virtual memory. Run it beside
 * linked_list.cl. */
#include <kiln/kiln.h>

#include <stdio.h>

struct node {
    const struct node *next;
    cl_int value;
};

int main(void)
{
    kiln *k = kiln_open(NULL);
    struct node *head = kiln_svm_alloc(k, struct node, 1, NULL);
    struct node *rest = kiln_svm_alloc(k, struct node, 9, NULL);
    kiln_svm_copy(k, head, (&(struct node){rest, 1}), 1, NULL);
    if (!kiln_svm_map(k, rest, 9, CL_MAP_WRITE, NULL))
        for (int i = 0; i < 9; i++)
            rest[i] = (struct node){i < 8 ? &rest[i + 1] : NULL, i + 2};
    kiln_svm_unmap(k, rest, NULL);

    cl_int total = 0;
    cl_mem out = kiln_array(k, &total, 1);
    cl_kernel sum = kiln_kernel(k, kiln_program_file(k, "linked_list.cl", NULL), "sum");
    kiln_svm_declare(k, sum, (const void *[]){rest}, 1);
    kiln_run(k, sum, kiln_1d(1), kiln_svm(head), out);
    if (kiln_read(k, out, &total, sizeof total))
        fprintf(stderr, "%s\n", kiln_error(k));
    kiln_close(k);

    printf("%d\n", total);
    return total == 55 ? 0 : 1;
}
