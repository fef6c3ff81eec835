target_sources(kiln PRIVATE
    callback.c command.c event.c first_launch.c profile.c queue.c timeline.c wait_list.c watch.c)
