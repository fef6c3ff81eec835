kiln_add_part(formats
    SOURCES error.c grid.c input_file.c output_file.c tally.c
        npy/header.c npy/read.c npy/type.c npy/write.c)
kiln_add_part(market
    SOURCES market/assemble.c market/decimal.c market/header.c market/read.c market/text.c
        market/write.c
    USES kiln_formats Threads::Threads m)
kiln_add_part(picture SOURCES picture/orientation.c picture/picture.c USES kiln_formats m)
if(KILN_IMAGES)
    target_sources(kiln_picture PRIVATE picture/jpeg.c picture/png.c picture/present.c)
    target_link_libraries(kiln_picture PUBLIC PkgConfig::kiln_png PkgConfig::kiln_jpeg)
else()
    target_sources(kiln_picture PRIVATE picture/absent.c)
endif()
