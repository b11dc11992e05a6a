/* Stands between a recording and its file, and lets through what the triggers select.
 *
 * Host events wait in their order until each launch among them has ended and, for a judge, been disassembled.
 * A thread of the sieve's then has them judged in batches, and keeps or digests them. If that thread falls
 * behind, whoever adds a host event waits, and with it the program. */
#ifndef WT_COLLECTOR_SIEVE_SIEVE_H
#define WT_COLLECTOR_SIEVE_SIEVE_H

#include "collector/capture.h"
#include "collector/pulse.h"
#include "format/writer.h"

/* A launch that still runs when so many later ones have ended is taken as not recorded, to let those by. */
enum { WT_MOST_OVERTAKING_LAUNCHES = 1 << 14 };

typedef struct wt_sieve wt_sieve;

/* Takes over `file`, also on failure. `capture` and `pulse` must outlive the sieve, which beats the pulse for
 * as long as it holds the recording up and works. */
wt_sieve *wt_sieve_open(const wt_capture *capture, wt_writer *file, const char *path, wt_pulse *pulse,
                        wt_error *error);

/* What the recording is to write to, in the file's place. It is the sieve's to close. */
wt_writer *wt_sieve_writer(wt_sieve *sieve);
/* A wt_code_watcher. */
void wt_sieve_watch_code(void *sieve, uint32_t function, bool is_coming);
/* Whether --stop-when has matched, so that only gaps are still taken. */
bool wt_sieve_has_stopped(wt_sieve *sieve);

/* Judges what is left, closes the file, and frees the sieve. No other thread may still use it. */
bool wt_sieve_close(wt_sieve *sieve, const wt_ending *ending, wt_sifting *result, wt_error *error);

#endif
