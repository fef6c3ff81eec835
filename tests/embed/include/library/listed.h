/* Found in an include folder, by brackets. */
#define LISTED 300
