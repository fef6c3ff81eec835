/* The order of keys. */
#include "algo/primitives/order.h"

#include "algo/primitives/variables.h"

extern const char primitives_order_text[];

void order_add(struct call *call, const struct variable *keys, const char *less, bool descending)
{
    static const kiln_type unsigned_types[] = {
        [1] = KILN_UCHAR, [2] = KILN_USHORT, [4] = KILN_UINT, [8] = KILN_ULONG};
    struct element key = keys->element;
    if (!less && !element_is_number(key))
        call_refuse(call, "vectors and structs have no order, so give less");
    variables_need_name(call, keys);
    if (call_has_failed(call))
        return;
    call_define_type(call, "kiln_key", key);
    call_define(call, "DESCENDS", descending);
    call_define(call, "HAS_LESS", less != NULL);
    if (less) {
        call_add_function(call, (struct user_function){FUNCTION_OF_PAIR, "kiln_less", "the order",
                                                       less, bytes_of("bool"), key.name});
    } else {
        call_define_type(call, "kiln_bits", element_of(unsigned_types[key.size]));
        call_define(call, "KEY_SIZE", key.size);
        call_define(call, "IS_SIGNED", element_is_signed(key));
        call_define(call, "IS_REAL", element_has_fraction(key));
    }
    variables_find_access(call);
    call_add_text(call, primitives_order_text);
}
