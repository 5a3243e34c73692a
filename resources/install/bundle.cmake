# Copies the programs' libraries from the conda environment that built them to libexec/roofwalk.
# They are found by a path relative to the program, so there is no launcher and no LD_LIBRARY_PATH.
find_program(PATCHELF_PROGRAM patchelf REQUIRED)

set(programs $<TARGET_FILE:roofwalk>)
set(plugins "")
set(compiled_in cli11 nlohmann_json utfcpp)
if(ROOFWALK_GUI)
    list(APPEND programs $<TARGET_FILE:roofwalk-gui>)
    # No plugin for OpenGL, as nothing is drawn with it.
    set(plugins
        iconengines/libqsvgicon.so
        imageformats/libqjpeg.so
        imageformats/libqsvg.so
        platforminputcontexts/libcomposeplatforminputcontextplugin.so
        platforminputcontexts/libibusplatforminputcontextplugin.so
        platforms/libqoffscreen.so
        platforms/libqwayland.so
        platforms/libqxcb.so
        wayland-decoration-client/libbradient.so
        wayland-shell-integration/libxdg-shell.so)
    file(CONFIGURE OUTPUT qt.conf CONTENT "[Paths]\nPrefix = ../libexec/roofwalk/qt6\n")
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/qt.conf TYPE BIN COMPONENT gui)
endif()

configure_file(copy_libraries.cmake.in copy_libraries.in @ONLY)
file(GENERATE OUTPUT copy_libraries.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/copy_libraries.in)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/copy_libraries.cmake COMPONENT cli)
