kiln_add_part(formats
    SOURCES error.c input_file.c output_file.c tally.c
        npy/header.c npy/read.c npy/real.c npy/type.c npy/write.c
    USES kiln_base m)
kiln_add_part(market
    SOURCES market/assemble.c market/decimal.c market/header.c market/read.c market/text.c
        market/write.c
    USES kiln_formats Threads::Threads m)
kiln_add_part(grid SOURCES grid.c grid/head.c grid/rows.c grid/tokens.c grid/vectors.c
    USES kiln_market)
if(KILN_COMMANDS)
    kiln_add_part(matrix_file
        SOURCES archive.c archive/tar.c archive/zip.c input_stream.c matrix_file.c npz.c
        USES kiln_grid PkgConfig::kiln_zlib)
endif()
kiln_add_part(picture
    SOURCES picture.c picture/data.c picture/orientation.c
    USES kiln_formats m)
if(KILN_IMAGES)
    target_sources(kiln_picture PRIVATE
        picture/exif.c picture/jpeg.c picture/png.c picture/present.c picture/previews.c
        picture/tiff/blocks.c picture/tiff/file.c picture/tiff/pixels.c picture/tiff/read.c
        picture/tiff/tags.c picture/tiff/write.c)
    target_include_directories(kiln_picture SYSTEM PRIVATE ${kiln_tiff_INCLUDE_DIRS})
    target_compile_definitions(kiln_picture PRIVATE LIBTIFF_NAME="libtiff.so.${tiff_abi}")
    target_link_libraries(kiln_picture PUBLIC
        PkgConfig::kiln_exif PkgConfig::kiln_jpeg PkgConfig::kiln_png)
else()
    target_sources(kiln_picture PRIVATE picture/absent.c)
endif()
