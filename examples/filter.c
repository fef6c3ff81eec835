/* Blurs a small grey image in place. */
#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    uint8_t image[5][5] = {[2][2] = 180};

    kiln *k = kiln_open(NULL);
    kiln_filter *blur = kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = "box:3"));
    cl_int status = kiln_filter_apply(k, blur,
                                      KILN_FRAME(.type = KILN_UCHAR, .width = 5, .height = 5,
                                                 .from_array = KILN_INPUT(image),
                                                 .to_array = KILN_OUTPUT(image)),
                                      NULL);
    if (status)
        fprintf(stderr, "%s\n", kiln_error(k));
    for (int y = 0; y < 5 && !status; y++) {
        for (int x = 0; x < 5; x++)
            printf("%4d", image[y][x]);
        printf("\n");
    }
    kiln_close(k);
    return status ? 1 : 0;
}
