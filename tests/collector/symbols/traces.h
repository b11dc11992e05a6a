/* A scratch trace that is written and then read back. */
#ifndef WT_TESTS_COLLECTOR_SYMBOLS_TRACES_H
#define WT_TESTS_COLLECTOR_SYMBOLS_TRACES_H

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include "format/reader.h"
#include "format/writer.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static inline wt_writer *begin_trace(void)
{
    const char *path = scratch_path("symbols.wtrace");
    wt_writer *writer = wt_writer_open(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), path,
                                       &(wt_process){.version = "", .host_name = ""}, NULL);
    assert_non_null(writer);
    return writer;
}

static inline wt_reader *read_back(wt_writer *writer)
{
    assert_true(wt_writer_close(writer, &(wt_ending){WT_ENDED_EXIT, 0}, NULL));
    wt_reader *reader = wt_reader_open(scratch_path("symbols.wtrace"), NULL);
    assert_non_null(reader);
    assert_null(wt_reader_contents(reader)->damage);
    return reader;
}

/* The bare frame for a return address in this process. */
static inline wt_frame frame_at(const void *address)
{
    Dl_info info;
    struct link_map *object;
    assert_true(dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP));
    return (wt_frame){.object = *object->l_name ? object->l_name : "/proc/self/exe",
                      .offset = (uintptr_t)address - object->l_addr};
}

#endif
