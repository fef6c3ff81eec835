/* Sums a list that the host has linked with its own pointers. */
struct node {
    __global const struct node *next;
    int value;
};

__kernel void sum(__global const struct node *head, __global int *total)
{
    for (; head; head = head->next)
        *total += head->value;
}
