# Compiles the data files into the programs without Qt. analysis/base/resources.h reads them.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.json *.json.gz replay/*.py html/*.css html/*.js install/completions/*)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated} -P embed.cmake
    DEPENDS embed.cmake ${embedded}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Embedding resources"
    VERBATIM)
add_library(roofwalk_resources STATIC ${generated})
target_include_directories(roofwalk_resources PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(roofwalk_resources PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
