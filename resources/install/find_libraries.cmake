# Finds the command line's libraries, or names all that are missing at once: under pip, each try
# starts from a new clone.

# A conda environment's compiler needs that environment's libraries, but CMake looks in /usr first.
set(conda_prefix "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" is_conda_compiler)
if(conda_prefix AND is_conda_compiler)
    list(APPEND CMAKE_PREFIX_PATH "${conda_prefix}")
endif()

find_package(Threads REQUIRED)
find_package(CLI11 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json 3.10 QUIET)
find_package(simdjson QUIET)
find_package(SQLite3 3.31 QUIET)
# The name of its CMake target differs between utfcpp 3 and 4.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
# ISA-L ships no CMake package.
find_library(ISAL_LIBRARY isal)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h)
# Nor does Debian 12's RE2.
find_library(RE2_LIBRARY re2)
find_path(RE2_INCLUDE_DIR re2/re2.h)
# zstd has one only on some systems.
find_library(ZSTD_LIBRARY zstd)
find_path(ZSTD_INCLUDE_DIR zstd.h)

# The packages' names, then the variables that are true if the library was found.
macro(roofwalk_need debian conda)
    list(APPEND ROOFWALK_DEBIAN_LIBRARIES ${debian})
    foreach(found ${ARGN})
        if(NOT ${found})
            string(APPEND missing_debian " ${debian}")
            string(APPEND missing_conda " ${conda}")
            break()
        endif()
    endforeach()
endmacro()
roofwalk_need(libcli11-dev cli11 CLI11_FOUND)
roofwalk_need(libfmt-dev fmt fmt_FOUND)
roofwalk_need(libisal-dev isa-l ISAL_LIBRARY ISAL_INCLUDE_DIR)
roofwalk_need(libre2-dev re2 RE2_LIBRARY RE2_INCLUDE_DIR)
roofwalk_need(libsimdjson-dev simdjson simdjson_FOUND)
roofwalk_need(libsqlite3-dev libsqlite SQLite3_FOUND)
roofwalk_need(libutfcpp-dev utfcpp UTFCPP_INCLUDE_DIR)
roofwalk_need(libzstd-dev zstd ZSTD_LIBRARY ZSTD_INCLUDE_DIR)
roofwalk_need(nlohmann-json3-dev nlohmann_json nlohmann_json_FOUND)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(WARNING "This is GCC ${CMAKE_CXX_COMPILER_VERSION}, and Roofwalk is written for 12 or later. "
                    "If it does not compile, set CXX to a newer one, or install a built wheel.")
endif()
if(missing_debian)
    message(FATAL_ERROR "Roofwalk needs libraries that are missing or too old. Install them with one of:\n"
                        "  sudo apt install${missing_debian}\n"
                        "  conda install -c conda-forge${missing_conda}\n"
                        "A built wheel needs none of them; see docs/installing.md.")
endif()
