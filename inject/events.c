#include "inject/events.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"

uint64_t wt_thread_id(void)
{
    static _Thread_local uint64_t id;
    if (!id) id = (uint64_t)gettid();
    return id;
}

void wt_stamp_event(wt_host_event *event)
{
    event->time_ns = wt_now_ns();
    event->thread = wt_thread_id();
}

void wt_send_event(wt_host_event *event)
{
    wt_stamp_event(event);
    wt_link_send(WT_MESSAGE_HOST, event, sizeof *event, event->data, event->data_bytes);
}

void wt_send_gap(uint64_t flags, const char *format, ...)
{
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    wt_send_event(&(wt_host_event){
        .kind = WT_HOST_GAP, .flags = flags, .data = sentence, .data_bytes = strlen(sentence)});
}
