/* The values of fold.cl, for a kiln_value that is a count. */

#define COMMUTES 1

INLINE kiln_value kiln_identity(const kiln_scope *s)
{
    return 0;
}

INLINE kiln_value kiln_combine(const kiln_scope *s, kiln_value a, kiln_value b)
{
    return a + b;
}
