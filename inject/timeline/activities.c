/* Takes the times of the GPU's work from CUPTI's buffers to the collector. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "base/system.h"
#include "inject/timeline/engine.h"

enum {
    /* Each buffer costs the launching thread more than ten microseconds, so it takes many records. */
    BUFFER_RECORDS = 64,
    RECORD_BYTES = 256,
    FLUSHES_PER_LOOK = 10,
};
static const uint64_t FLUSH_INTERVAL_NS = 10 * WT_MILLISECOND_NS, CLOCK_ERROR_NS = WT_MILLISECOND_NS;

typedef struct {
    uint64_t serial, lent_ns;
    uint64_t sent; /* a bit for each record that has gone to the collector */
    uint8_t records[BUFFER_RECORDS * RECORD_BYTES];
} buffer;

/* Not held across a call into CUPTI, which lends and takes buffers while it holds locks of its own. */
static pthread_mutex_t lending = PTHREAD_MUTEX_INITIALIZER;
static wt_map lent_buffers; /* by serial */
static uint64_t last_serial;

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;

static void lend_buffer(uint8_t **records, size_t *size_bytes, size_t *most_records)
{
    *records = NULL;
    *size_bytes = 0;
    *most_records = BUFFER_RECORDS;
    if (!wt_link_is_open()) return;
    pthread_mutex_lock(&lending);
    buffer *lent = wt_map_object(&lent_buffers, ++last_serial, sizeof *lent);
    if (lent) {
        lent->serial = last_serial;
        lent->lent_ns = wt_now_ns();
        *records = lent->records;
        *size_bytes = sizeof lent->records;
    }
    pthread_mutex_unlock(&lending);
}

/* Whether the caller is the first to ask for this record of a buffer that is still lent. */
static bool claim(uint64_t serial, unsigned index)
{
    uint64_t bit = index < BUFFER_RECORDS ? UINT64_C(1) << index : 0;
    pthread_mutex_lock(&lending);
    buffer *lent = wt_map_pointer(&lent_buffers, serial);
    bool is_first = lent && !(lent->sent & bit);
    if (lent) lent->sent |= bit;
    pthread_mutex_unlock(&lending);
    return is_first;
}

static bool has_ended(const buffer *holder, const wt_timing_message *timing)
{
    return holder->lent_ns <= timing->start_ns + CLOCK_ERROR_NS && timing->start_ns <= timing->end_ns &&
           timing->end_ns <= wt_now_ns() + CLOCK_ERROR_NS;
}

static void send_records(buffer *holder, size_t size_bytes, bool only_ended)
{
    CUpti_Activity *record = NULL;
    for (unsigned i = 0; !cuptiActivityGetNextRecord(holder->records, size_bytes, &record); i++) {
        wt_timing_message timing;
        const char *symbol = wt_read_activity(record, &timing);
        if (!symbol || (only_ended && !has_ended(holder, &timing)) || !claim(holder->serial, i)) continue;
        timing.order = holder->serial * sizeof holder->records + i;
        wt_link_send(WT_MESSAGE_TIMING, &timing, sizeof timing, symbol, strlen(symbol));
    }
}

/* CUPTI hands a buffer over only once all its work has ended, so a kernel that hangs would keep back the
 * times of those before it, and could not be told from them. A forced flush would cost a long kernel its own.
 * But a flush fills in what has ended in place, so that is read from a copy of the oldest buffers. */
static void look_into_buffers(void)
{
    enum { MOST_LOOKS = 16 };
    static buffer copy;
    static uint64_t oldest;
    for (uint64_t serial = oldest, looks = 0; looks < MOST_LOOKS; serial++) {
        pthread_mutex_lock(&lending);
        const buffer *lent = wt_map_pointer(&lent_buffers, serial);
        bool is_past_last = serial > last_serial;
        if (lent) copy = *lent;
        pthread_mutex_unlock(&lending);
        if (is_past_last) return;
        if (lent) send_records(&copy, sizeof copy.records - RECORD_BYTES, true);
        looks += lent != NULL;
        if (!looks) oldest = serial + 1;
    }
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *records, size_t size_bytes,
                        size_t valid_bytes)
{
    (void)size_bytes;
    if (!records || !wt_link_is_open()) return; /* in a forked child the lock may be held for ever */
    buffer *taken = (buffer *)(records - offsetof(buffer, records));
    send_records(taken, valid_bytes, false);
    pthread_mutex_lock(&lending);
    wt_map_remove(&lent_buffers, taken->serial);
    pthread_mutex_unlock(&lending);
    free(taken);
    size_t dropped = 0;
    static const char sentence[] = "CUPTI dropped records, so some launches or copies have no times.";
    if (!cuptiActivityGetNumDroppedRecords(context, stream, &dropped) && dropped)
        wt_send_event(&(wt_host_event){.kind = WT_HOST_GAP,
                                       .flags = WT_GAP_LOST,
                                       .gap.lost_records = dropped,
                                       .data = sentence,
                                       .data_bytes = sizeof sentence - 1});
}

void wt_flush_activities(void)
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

bool wt_is_exiting(void)
{
    return is_exiting;
}

static void *keep_flushing(void *unused)
{
    for (unsigned flushes = 1; !is_exiting && wt_link_is_open(); flushes++) {
        wt_sleep_ns(FLUSH_INTERVAL_NS);
        pthread_mutex_lock(&flushing);
        if (!is_exiting) cuptiActivityFlushAll(0);
        if (!is_exiting && flushes % FLUSHES_PER_LOOK == 0) look_into_buffers();
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

/* Runs before CUPTI's own destructors, which no flush on another thread may overlap. */
static void flush_at_exit(void)
{
    is_exiting = true;
    if (!wt_link_is_open()) return;
    pthread_mutex_lock(&flushing);
    wt_flush_activities();
    pthread_mutex_unlock(&flushing);
}

CUptiResult wt_start_activities(void)
{
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                               CUPTI_ACTIVITY_KIND_MEMSET};
    CUptiResult result = cuptiActivityRegisterTimestampCallback(wt_now_ns);
    if (!result) result = cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    for (size_t i = 0; !result && i < WT_COUNT(kinds); i++)
        result = cuptiActivityEnable(kinds[i]);
    if (result) return result;
    atexit(flush_at_exit);
    wt_start_quiet_thread(keep_flushing);
    return CUPTI_SUCCESS;
}
