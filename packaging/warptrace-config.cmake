# find_package(warptrace) gives the command, as the target warptrace::warptrace, and this function:
#
#   warptrace_add_test(NAME name COMMAND program [arguments...] [OPTIONS options...] [WORKING_DIRECTORY folder])
#
# It is add_test under `warptrace check`. The program may be a target. The test has the label `warptrace`, and leaves
# NAME.wtrace and NAME.xml (JUnit) in WARPTRACE_RESULTS_DIR. WARPTRACE_TEST_OPTIONS holds options for all such tests.

if(NOT TARGET warptrace::warptrace)
    get_filename_component(_warptrace_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
    get_filename_component(_warptrace_command "${_warptrace_here}/../../../bin/warptrace" ABSOLUTE)
    add_executable(warptrace::warptrace IMPORTED)
    set_target_properties(warptrace::warptrace PROPERTIES IMPORTED_LOCATION "${_warptrace_command}")
    unset(_warptrace_here)
    unset(_warptrace_command)
endif()

set(WARPTRACE_RESULTS_DIR "${CMAKE_BINARY_DIR}/warptrace" CACHE PATH "Where warptrace's tests leave traces and reports")
set(WARPTRACE_TEST_OPTIONS "" CACHE STRING "Options of `warptrace check` for every test, as a list")

function(warptrace_add_test)
    cmake_parse_arguments(PARSE_ARGV 0 given "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
    if(NOT DEFINED given_NAME OR NOT DEFINED given_COMMAND OR DEFINED given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: warptrace_add_test(NAME name COMMAND program [arguments...] "
                            "[OPTIONS options...] [WORKING_DIRECTORY folder])")
    endif()
    if(NOT DEFINED given_WORKING_DIRECTORY)
        set(given_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    # Each word gets a variable of its own: an expanded list would drop empty words.
    set(words "")
    set(count 0)
    foreach(word IN LISTS given_COMMAND)
        set(word_${count} "${word}")
        string(APPEND words " \"\${word_${count}}\"")
        math(EXPR count "${count} + 1")
    endforeach()
    if(TARGET "${word_0}")
        set(word_0 "$<TARGET_FILE:${word_0}>")
    endif()

    file(MAKE_DIRECTORY "${WARPTRACE_RESULTS_DIR}")
    string(REPLACE "/" "-" file_name "${given_NAME}")
    string(REPLACE "%" "%%" stem "${WARPTRACE_RESULTS_DIR}/${file_name}")
    cmake_language(EVAL CODE [[
        add_test(NAME "${given_NAME}" WORKING_DIRECTORY "${given_WORKING_DIRECTORY}"
            COMMAND warptrace::warptrace check -o "${stem}.wtrace" --junit "${stem}.xml"
                    ${WARPTRACE_TEST_OPTIONS} ${given_OPTIONS} --]] "${words})")
    set_tests_properties("${given_NAME}" PROPERTIES LABELS warptrace)
endfunction()
