/* hang: a launch that never finished, while its threads only polled, or waited at barriers, for a good while.
 */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "analyzer/order/phrases.h"
#include "analyzer/order/standstill.h"
#include "base/system.h"

#define A_GOOD_WHILE_NS WT_SECOND_NS

enum {
    UNTIMED_POLLS = 1 << 18, /* so many stand for a good while */
    CYCLED_READS = 1 << 12,  /* and so many in a long cycle, in a launch that lasted one */
    BARRIERS_LISTED = 3,
    STOPS_EXPLAINED = 8,
    CUDA_LAUNCH_TIMEOUT = 702,
};

typedef struct {
    const wt_checking *checking;
    const wt_launch *launch;
    wt_standstill standstill;
    bool timed_out; /* --hang-timeout ended the program */
} inquest;

static bool has_timed_out(const wt_contents *contents)
{
    if (contents->ending.how != WT_ENDED_SIGNAL || contents->ending.status != SIGKILL) return false;
    for (size_t i = 0; i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind == WT_HOST_GAP && event->flags & WT_GAP_HUNG) return true;
    }
    return false;
}

/* Threads that a fault or an assert stopped leave the others waiting. */
static bool was_cut_short(const wt_trace *trace, const wt_launch *launch)
{
    for (size_t i = launch->position; i < trace->contents->host_event_count; i++) {
        const wt_host_event *event = &trace->contents->host_events[i];
        if (event->kind == WT_HOST_ASSERT ||
            (event->kind == WT_HOST_CUDA_ERROR && event->flags & WT_ERROR_STICKY &&
             event->context == launch->event->context && event->error.code != CUDA_LAUNCH_TIMEOUT))
            return true;
    }
    return launch->flags & WT_WITHHELD;
}

static bool is_stuck(const inquest *it, const wt_stop *poll)
{
    if (poll->reads_once) return !it->standstill.running_threads;
    /* Plain reads have no times, but their launch has. */
    const wt_host_event *end = it->launch->end;
    if (poll->lap && poll->polls >= CYCLED_READS && end &&
        end->launch_end.last_ns - end->launch_end.first_ns >= A_GOOD_WHILE_NS)
        return true;
    return it->timed_out || poll->polling_ns >= A_GOOD_WHILE_NS ||
           (!poll->polling_ns && poll->polls >= UNTIMED_POLLS);
}

/* By the host's clock, how long the launch outlived its last event. It may have started late, behind others.
 */
static bool fell_silent(const inquest *it)
{
    const wt_host_event *end = it->launch->end;
    if (!end) return false;
    uint64_t start_ns = it->launch->event->time_ns;
    for (const wt_launch *earlier = it->checking->trace->launches; earlier < it->launch; earlier++)
        if (earlier->finished && earlier->end) start_ns = WT_MAX(start_ns, earlier->end->time_ns);
    uint64_t busy_ns = end->launch_end.last_ns - end->launch_end.first_ns;
    return end->time_ns > start_ns && end->time_ns - start_ns > busy_ns &&
           end->time_ns - start_ns - busy_ns >= 2 * A_GOOD_WHILE_NS;
}

static wt_place place_of(const inquest *it, const wt_site *site)
{
    return wt_place_at(it->checking->trace, site->function, site->offset);
}

static uint64_t detail_barriers(const inquest *it, wt_finding *finding)
{
    uint64_t total = 0;
    for (size_t i = 0; i < it->standstill.waiting.count; i++) {
        const wt_stop *stop = &it->standstill.waiting.items[i];
        wt_place place = place_of(it, &stop->site);
        uint64_t count = wt_threads_count(&stop->threads);
        total += count;
        if (i >= BARRIERS_LISTED) continue;
        wt_finding_detail(finding, "waiting", "%s at %s", wt_counted(count, "thread").text,
                          wt_place_with_text(&place).text);
        if (!wt_place_equal(&place, &finding->place)) wt_finding_relate(finding, WT_ROLE_OTHER, &place);
    }
    return total;
}

static wt_label block_label(const wt_launch *launch, uint64_t block)
{
    wt_label label = wt_thread_label(launch, (wt_thread){block, 0});
    *strstr(label.text, ", thread") = '\0';
    return label;
}

static void detail_writers(const inquest *it, const wt_stop *poll, const wt_writers *writers,
                           wt_finding *finding)
{
    const wt_launch *launch = it->launch;
    bool is_mbarrier = poll->site.kind == WT_MBARRIER;
    if (writers->writes) {
        wt_place place = place_of(it, &writers->last_site);
        wt_finding_detail(finding, is_mbarrier ? "arrived" : "written", "%s in this launch, last by %s at %s",
                          wt_counted(writers->writes, "time").text,
                          wt_thread_label(launch, writers->last_writer).text,
                          wt_place_with_text(&place).text);
        wt_finding_relate(finding, WT_ROLE_OTHER, &place);
    } else {
        wt_finding_detail(finding, is_mbarrier ? "arrived" : "written", "by no thread of this launch");
    }
    if (poll->site.space == WT_GLOBAL && writers->silent_blocks)
        wt_finding_detail(finding, "exited", "%s%s without writing to that buffer, which %s did",
                          block_label(launch, writers->nearest_silent_block).text,
                          writers->silent_blocks > 1
                              ? wt_phrase(" and %s more", wt_thousands(writers->silent_blocks - 1).text).text
                              : "",
                          writers->writing_blocks ? wt_counted(writers->writing_blocks, "other block").text
                                                  : "no block");
    if (poll->site.space != WT_GLOBAL && writers->exited_threads)
        wt_finding_detail(finding, "exited", "%s of that block",
                          wt_counted(writers->exited_threads, "thread").text);
    if (it->standstill.started_blocks < launch->block_count)
        wt_finding_detail(finding, "no room", "%s never started, and can't while the others hold the GPU",
                          wt_counted(launch->block_count - it->standstill.started_blocks, "block").text);
}

static const wt_buffer *polled_buffer(const inquest *it, const wt_stop *poll)
{
    return poll->site.space == WT_GLOBAL
               ? wt_live_buffer_at(it->checking->trace, poll->address, it->launch->position)
               : NULL;
}

static wt_label polled_label(const inquest *it, const wt_stop *poll, wt_finding *finding)
{
    const wt_buffer *buffer = polled_buffer(it, poll);
    wt_label who = wt_thread_label(it->launch, poll->first);
    if (poll->site.space != WT_GLOBAL) {
        wt_finding_detail(finding, "polled", "byte %" PRId64 " of shared memory, by %s",
                          (int64_t)(poll->address % (1U << WT_CLUSTER_RANK_SHIFT)) -
                              it->launch->function->shared_start,
                          who.text);
        return wt_phrase(poll->site.kind == WT_MBARRIER ? "an mbarrier" : "shared memory");
    }
    finding->has_address = true;
    finding->address = poll->address;
    if (!buffer) return wt_phrase("0x%" PRIx64, poll->address);
    wt_place allocated = wt_buffer_allocated_at(it->checking->trace, buffer);
    wt_finding_relate(finding, WT_ROLE_ALLOCATED, &allocated);
    wt_finding_detail(finding, "polled", "byte %s of %s, by %s",
                      wt_thousands(poll->address - buffer->address).text,
                      wt_buffer_summary(it->checking->trace, buffer).text, who.text);
    return wt_buffer_label(it->launch, buffer);
}

static bool describe_poll(const inquest *it, const wt_stop *poll, wt_finding *finding, wt_error *error)
{
    wt_label polled = polled_label(it, poll, finding);
    if (poll - it->standstill.polling.items < STOPS_EXPLAINED && wt_launch_is_whole(it->launch)) {
        wt_writers writers;
        if (!wt_writers_read(&writers, it->checking, it->launch, poll, error)) return false;
        detail_writers(it, poll, &writers, finding);
    }
    uint64_t waiting = detail_barriers(it, finding);
    uint64_t count = wt_threads_count(wt_finding_threads(finding, it->launch->number));
    wt_label others = {""};
    if (waiting)
        others = wt_phrase("%s wait%s at a barrier while ", wt_counted(waiting, "thread").text,
                           waiting == 1 ? "s" : "");
    if (poll->reads_once) {
        wt_finding_say(finding, "%s%s for ever on one read of %s", others.text,
                       wt_threads_do(it->launch, count, "spin").text, polled.text);
        wt_finding_detail(finding, "fix",
                          "the compiler took the read out of the loop; use an atomic load, or volatile");
        return true;
    }
    if (poll->lap) {
        wt_finding_say(finding, "%s%s the same %s of %s over and over", others.text,
                       wt_threads_do(it->launch, count, "repeat").text, wt_counted(poll->lap, "read").text,
                       polled.text);
        wt_finding_detail(finding, "fix", "look for a list that leads back into itself, or a full table");
        return true;
    }
    wt_label duration = poll->polling_ns >= A_GOOD_WHILE_NS
                            ? wt_phrase("for %.1f s", (double)poll->polling_ns / WT_SECOND_NS)
                            : wt_counted(poll->polls, "time");
    wt_finding_say(finding, "%s%s %s %s without success", others.text,
                   wt_threads_do(it->launch, count, "poll").text, polled.text, duration.text);
    return true;
}

/* A kernel that was ended while others still worked, or while it waited for the host, may have been fine. So
 * may a long computation that reads one table again and again, unless most threads were done with it. */
static wt_severity severity_of(const inquest *it, const wt_stop *poll)
{
    const wt_buffer *buffer = polled_buffer(it, poll);
    bool awaits_host = buffer && (buffer->kind == WT_MEMORY_PINNED || buffer->kind == WT_MEMORY_SYSTEM);
    bool may_compute = poll->lap && (it->standstill.started_blocks < it->launch->block_count ||
                                     wt_threads_count(&poll->threads) > it->launch->thread_count / 2);
    return !it->timed_out && (it->standstill.running_threads || awaits_host || may_compute) ? WT_WARNING
                                                                                            : WT_ERROR;
}

/* NULL if memory ran out. */
static wt_finding *add_finding(const inquest *it, const wt_stop *at, const wt_stop *stop,
                               wt_severity severity)
{
    wt_place place = place_of(it, &at->site);
    wt_finding *finding = wt_findings_get(it->checking->findings, WT_FINDING_HANG, severity, &place, NULL);
    if (finding) wt_finding_add_threads(finding, it->launch->number, &stop->threads);
    return finding && !finding->out_of_memory ? finding : NULL;
}

static bool report_polls(const inquest *it, wt_error *error)
{
    const wt_stops *polls = &it->standstill.polling;
    for (const wt_stop *poll = polls->items; poll < polls->items + polls->count; poll++) {
        if (!is_stuck(it, poll)) continue;
        wt_finding *finding = add_finding(it, poll, poll, severity_of(it, poll));
        if (!finding) return wt_fail_memory(error);
        if (!finding->message && !describe_poll(it, poll, finding, error)) return false;
    }
    return true;
}

static bool report_deadlock(const inquest *it, wt_error *error)
{
    const wt_stops *waits = &it->standstill.waiting;
    if (!waits->count || it->standstill.running_threads || !(it->timed_out || fell_silent(it))) return true;
    wt_finding *finding = NULL;
    for (size_t i = 0; i < waits->count; i++)
        if (!(finding = add_finding(it, &waits->items[0], &waits->items[i], WT_ERROR)))
            return wt_fail_memory(error);
    if (finding->message) return true;
    wt_finding_say(
        finding, "%s at a barrier and never get%s any further",
        wt_threads_do(it->launch, wt_threads_count(wt_finding_threads(finding, it->launch->number)), "arrive")
            .text,
        detail_barriers(it, finding) == 1 ? "s" : "");
    wt_finding_detail(finding, "why",
                      "the barrier's number, count or mask asks for threads that never come, or an "
                      "endless loop without memory accesses follows it");
    return true;
}

static bool finish(void *state, wt_error *error)
{
    const wt_checking *checking = state;
    bool ok = true, timed_out = has_timed_out(checking->trace->contents);
    wt_launch_count parts = {0};
    for (size_t i = 0; ok && i < checking->trace->launch_count; i++) {
        inquest it = {checking, &checking->trace->launches[i], .timed_out = timed_out};
        if (it.launch->finished || !it.launch->strand_count || was_cut_short(checking->trace, it.launch))
            continue;
        if (wt_launch_is_part(it.launch) && !timed_out) {
            wt_count_launch(&parts, it.launch);
            continue;
        }
        ok = wt_standstill_read(&it.standstill, checking, it.launch, error);
        if (ok && it.standstill.polling.count > 0)
            ok = report_polls(&it, error);
        else if (ok && checking->trace->complete)
            ok = report_deadlock(&it, error);
        wt_standstill_free(&it.standstill);
    }
    wt_launches_not_checked(checking->findings, &parts, "hangs",
                            "whose threads may have waited for blocks that were not recorded");
    return ok;
}

const wt_check wt_check_hang = {
    .kinds = WT_KIND_BIT(WT_FINDING_HANG),
    .state_bytes = sizeof(wt_checking),
    .finish = finish,
};
