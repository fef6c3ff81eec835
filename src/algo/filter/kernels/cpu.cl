/* The filter's kernel on a CPU. It cuts the image into bands for filter_band(). */
#ifdef NAME

/* Each work-item has its own lines of `rings`, and takes every so many of the bands. Only a box
 * needs `phase`. */
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
NAME(__global const IN *restrict in, __global OUT *restrict out, WEIGHTS_SPACE REAL4 *all_weights,
     int8 frame, REAL4 balance, uint band_height, __global REAL *restrict rings, int phase)
{
    const int lines = WORK_ITEM_LINES(IS_BOX, BOX_SUMS_ARE_WHOLE, TAPS_Y, TILING(ROWS));
    size_t across = (FRAME_LENGTH(frame) + SPAN - 1) / SPAN;
    size_t bands = across * ((FRAME_OUT_ROWS(frame) + band_height - 1) / band_height);
    for (size_t band = get_global_id(0); band < bands; band += get_global_size(0)) {
        int top = band / across * band_height;
        filter_band(in, out, (WEIGHTS_SPACE REAL *)all_weights,
                    rings + get_global_id(0) * lines * LINE, band % across * SPAN, top,
                    min(top + (int)band_height, FRAME_OUT_ROWS(frame)), phase, frame, balance);
    }
}

#endif
