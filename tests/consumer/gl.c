/* Calls libkiln-gl with no OpenGL context, and prints what libkiln says about that. */
#include <kiln/gl.h>
#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    kiln *k = kiln_gl_open(NULL);
    puts(kiln_error(k));
    kiln_close(k);
    return 0;
}
