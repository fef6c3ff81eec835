target_sources(kiln PRIVATE
    callback.c command.c event.c event_status.c first_launch.c monitor.c profile.c profile_report.c
    queue.c timeline.c wait_list.c)
