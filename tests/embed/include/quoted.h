/* Found in an include folder, by quotes. */
#define QUOTED 4000
