cmake_minimum_required(VERSION 3.20)
project(warptrace VERSION 0.1.0 LANGUAGES C)

option(WARPTRACE_STATIC "Link every library but glibc statically, for hosts without them" OFF)
option(WARPTRACE_WERROR "Treat compiler warnings as errors" OFF)
option(WARPTRACE_INJECT "Build the preloaded library where a CUDA toolkit is found" ON)
option(WARPTRACE_PACKAGE_NVIDIA "Put NVIDIA's files in the packages, which may then not be passed on" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME warptrace)

add_compile_definitions(_GNU_SOURCE WT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${WARPTRACE_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Lanes are counted for every event; without this each count is a library call.
    add_compile_options(-mpopcnt)
endif()
# Drops the many unused parts of a static libbfd.
add_link_options($<$<BOOL:${WARPTRACE_STATIC}>:LINKER:--gc-sections>)
include_directories(${PROJECT_SOURCE_DIR})

include(CTest)
include(cmake/Libraries.cmake)
include(cmake/Nvidia.cmake)

add_subdirectory(base)
add_subdirectory(format)
add_subdirectory(collector)
add_subdirectory(inject)
add_subdirectory(analyzer)
add_subdirectory(cli)
add_subdirectory(packaging)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
