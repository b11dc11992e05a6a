/* A finding's threads, launch by launch. A fault in a loop of launches usually hits the same threads each
 * time, so an occurrence borrows the set of the one before it where the two are equal. */
#include <string.h>

#include "analyzer/model/finding.h"

/* The index of the launch's occurrence, or of the first after it. */
static size_t find_occurrence(const wt_finding *finding, uint64_t launch)
{
    size_t low = 0, high = finding->occurrences.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (finding->occurrences.items[middle].launch < launch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool occurs_at(const wt_finding *finding, size_t index, uint64_t launch)
{
    return index < finding->occurrences.count && finding->occurrences.items[index].launch == launch;
}

/* Takes an occurrence out. Its set goes to the next one if that borrows it. */
static void drop(wt_finding *finding, size_t index)
{
    wt_occurrence *dropped = &finding->occurrences.items[index];
    size_t after = --finding->occurrences.count - index;
    if (!dropped->borrowed && after > 0 && dropped[1].borrowed)
        dropped[1].borrowed = false;
    else if (!dropped->borrowed)
        wt_threads_free(&dropped->threads);
    memmove(dropped, dropped + 1, after * sizeof *dropped);
}

/* Takes over the sealed set, also on failure. */
static bool insert(wt_finding *finding, size_t index, uint64_t launch, wt_threads *threads)
{
    if (!wt_array_reserve(&finding->occurrences, 1)) {
        wt_threads_free(threads);
        return false;
    }
    wt_occurrence *slot = &finding->occurrences.items[index], fresh = {launch, *threads, false};
    size_t after = finding->occurrences.count - index;
    if (index > 0 && wt_threads_equal(&slot[-1].threads, threads)) {
        wt_threads_free(threads);
        fresh = (wt_occurrence){launch, slot[-1].threads, true};
    } else if (after > 0 && slot->borrowed) {
        /* Those that follow are cut off from their lender, and need a set of their own. */
        wt_threads copy = {0};
        if (!wt_threads_add_all(&copy, &slot->threads)) {
            wt_threads_free(&copy);
            wt_threads_free(threads);
            return false;
        }
        for (size_t i = 0; i < after && slot[i].borrowed; i++)
            slot[i].threads = copy;
        slot->borrowed = false;
    }
    memmove(slot + 1, slot, after * sizeof *slot);
    *slot = fresh;
    finding->occurrences.count++;
    return true;
}

void wt_finding_add_threads(wt_finding *finding, uint64_t launch, const wt_threads *threads)
{
    size_t index = find_occurrence(finding, launch);
    wt_threads sum = {0};
    bool ok = !threads || wt_threads_add_all(&sum, threads);
    if (occurs_at(finding, index, launch)) {
        ok = ok && wt_threads_add_all(&sum, &finding->occurrences.items[index].threads);
        drop(finding, index);
    }
    wt_threads_seal(&sum);
    if (!insert(finding, index, launch, &sum) || !ok) finding->out_of_memory = true;
}

void wt_finding_remove_threads(wt_finding *finding, uint64_t launch, const wt_threads *threads)
{
    size_t index = find_occurrence(finding, launch);
    if (!occurs_at(finding, index, launch)) return;
    wt_threads rest = {0};
    if (threads) {
        finding->out_of_memory |= !wt_threads_add_all(&rest, &finding->occurrences.items[index].threads);
        wt_threads_remove(&rest, threads);
    }
    drop(finding, index);
    if (rest.count == 0)
        wt_threads_free(&rest);
    else if (!insert(finding, index, launch, &rest))
        finding->out_of_memory = true;
}

const wt_threads *wt_finding_threads(const wt_finding *finding, uint64_t launch)
{
    size_t index = find_occurrence(finding, launch);
    return occurs_at(finding, index, launch) ? &finding->occurrences.items[index].threads : NULL;
}
