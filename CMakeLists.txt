cmake_minimum_required(VERSION 3.22)
project(Roofwalk VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Explorer for GPU profiler traces")

option(ROOFWALK_GUI "Build roofwalk-gui, which needs Qt 6" ON)
option(ROOFWALK_TESTS "Build the tests and benchmarks" ON)
option(ROOFWALK_WERROR "Treat compiler warnings as errors" OFF)
set(ROOFWALK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
# Compiling files in batches more than halves a first build, as most of it is parsing headers.
option(CMAKE_UNITY_BUILD "Compile source files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14 CACHE STRING "Files in a batch; 0 for a whole target")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    # Without these allowances, it passes over every file that uses a precompiled header.
    # Without depend mode it reuses that header after a comment changes, which breaks #pragma once.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
        CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE_PROGRAM})
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>
                        "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers leave out the fields whose defaults are right.
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wshadow
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC raises these inside std::string and std::optional on correct code.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(ROOFWALK_WERROR)
    add_compile_options(-Werror)
endif()
if(ROOFWALK_SANITIZE)
    add_compile_options(-fsanitize=${ROOFWALK_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${ROOFWALK_SANITIZE})
endif()

# Every source file below the given folders, so that adding a file needs no build edit.
function(roofwalk_sources result)
    set(patterns "")
    foreach(folder IN LISTS ARGN)
        list(APPEND patterns ${folder}/*.cpp ${folder}/*.h)
    endforeach()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

if(SKBUILD)
    # pip moves a wheel's data folder to the environment's root, so bin, lib and share stay together.
    set(CMAKE_INSTALL_BINDIR ${SKBUILD_DATA_DIR}/bin)
    set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
    # Libraries that were found in a conda environment or a cluster's module are found again there.
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()
include(GNUInstallDirs)
include(resources/install/find_libraries.cmake)
add_subdirectory(resources)
add_subdirectory(analysis)
add_subdirectory(app/cli)
if(ROOFWALK_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Charts)
    add_subdirectory(model)
    add_subdirectory(widgets)
    add_subdirectory(app/gui)
endif()
if(ROOFWALK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
add_subdirectory(resources/install)
