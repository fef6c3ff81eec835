# The man page and the completions. They are made without running the program, which a cross-build
# could not do.
include(GNUInstallDirs)

# Each completion is one file, so that it works wherever it is copied to.
file(READ describe.awk DESCRIBE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS describe.awk)
configure_file(kiln.bash kiln @ONLY)
configure_file(kiln.zsh _kiln @ONLY)
configure_file(kiln.1 kiln.1 @ONLY)

if(top_level)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/kiln.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/kiln"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
    # Under /usr, Debian's zsh searches only the second; all else searches only the first. The
    # prefix may still change, so both get a copy.
    foreach(folder site-functions vendor-completions)
        install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_kiln"
            DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}")
    endforeach()
endif()
