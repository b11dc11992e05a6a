# A project whose tests run under warptrace. Both pass without it; with it, gain.faulty fails.
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native)
project(gain LANGUAGES CUDA)
enable_testing()
find_package(warptrace REQUIRED)

add_executable(gain ../../faults/missing_tail_guard.cu)
target_compile_options(gain PRIVATE -g -lineinfo)

warptrace_add_test(NAME gain.faulty COMMAND gain)
warptrace_add_test(NAME gain.fixed COMMAND gain fixed OPTIONS --fail-on warning)
