/* Prints why the team's store cannot be listened to. */
#include <kiln/kiln.h>

#include <stdio.h>

int main(void)
{
    kiln_team *team = kiln_team_subscribe(NULL);
    int status = team ? 0 : 1;
    if (!team)
        puts(kiln_error(NULL));
    kiln_team_close(team);
    return status;
}
