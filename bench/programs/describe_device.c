/* Says which device Kiln selects, and makes sure that the peers will find the same one. */
#include "checked.h"
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    kiln *k = kiln_open(NULL);
    check_kiln(k);
    const kiln_device_info *const *all = kiln_devices_find(NULL);
    size_t place = 0;
    while (all[place]->id != kiln_device(k))
        place++;
    const kiln_device_info *device = all[place];

    char index[32];
    snprintf(index, sizeof index, "%zu", device->index);
    setenv("KILN_DEVICE", index, 1);
    if (plain_device() != device->id)
        fail("device %s is another one for plain OpenCL than for Kiln", index);

    printf("index %s\nname %s\nplatform %s\ndriver %s\n", index, device->name,
           device->platform_name, device->driver);
    kiln_devices_free(all);
    kiln_close(k);
    return 0;
}
