#include "collector/session.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system.h"
#include "collector/drain/drain.h"
#include "collector/mailbox.h"
#include "collector/pulse.h"
#include "collector/recorder.h"
#include "collector/socket.h"

static const uint64_t TICK_NS = 100 * WT_MILLISECOND_NS;
enum { MAILBOX_INTERVAL_MS = 5 };

typedef struct {
    int fd;
    wt_mailbox *mailbox; /* once there is one, it says when to read the socket */
    pid_t pid;
    const wt_capture *capture;
    wt_recording *recording;
    wt_recorder *recorder; /* from the first message that belongs in a trace */
    wt_pulse *pulse;
    int pulse_fd;
    bool was_greeted, has_heard_driver, is_over;
    wt_ending ending;
} session;

/* Whether there is something to read, or nothing ever will be. */
static bool await_bytes(const session *from, int timeout_ms)
{
    struct pollfd wanted = {.fd = from->fd, .events = POLLIN};
    if (!from->mailbox) return poll(&wanted, 1, timeout_ms) > 0;
    return wt_mailbox_unread_bytes(from->mailbox) ||
           poll(&wanted, 1, WT_MIN(timeout_ms, MAILBOX_INTERVAL_MS)) > 0;
}

static bool receive_bytes(session *from, bool on_socket, void *bytes, size_t size_bytes, int *passed_fd)
{
    if (on_socket) return wt_socket_receive(from->fd, bytes, size_bytes, passed_fd);
    for (size_t done = 0; done < size_bytes;) {
        if (!await_bytes(from, 1)) continue;
        size_t count = wt_mailbox_read(from->mailbox, (char *)bytes + done, size_bytes - done);
        if (!count) return false;
        done += count;
    }
    return true;
}

/* The end of the stream, also within a message, is no failure: the process was killed. */
static bool receive(session *from, wt_message *message, wt_error *error)
{
    wt_message_head *head = &message->head;
    bool on_socket = !from->mailbox;
    from->is_over = !receive_bytes(from, on_socket, head, sizeof *head, &message->fd);
    if (!from->is_over && head->type == WT_MESSAGE_ON_SOCKET)
        from->is_over = !receive_bytes(from, on_socket = true, head, sizeof *head, &message->fd);
    if (from->is_over) return true;
    if (head->fixed_bytes > sizeof message->stack || head->data_bytes > WT_MAX_MESSAGE_BYTES)
        return wt_fail(error, "the program sent a message of more than 1 GiB");
    message->data = malloc(head->data_bytes + 1);
    if (!message->data) return wt_fail_memory(error);
    message->data[head->data_bytes] = '\0';
    from->is_over = !receive_bytes(from, on_socket, &message->stack, head->fixed_bytes, NULL) ||
                    !receive_bytes(from, on_socket, message->data, head->data_bytes, NULL);
    return true;
}

_Static_assert(sizeof(wt_stack_message) >= sizeof(wt_launch_message), "a stack is the longest message");

static bool greet(session *with, const wt_hello *hello, wt_error *error)
{
    if (hello->version != WT_PROTOCOL_VERSION)
        return wt_fail(error, "the program loaded the library of another version of warptrace");
    wt_settings settings = {.filter = wt_filter_describe(&with->capture->filter),
                            .values = with->capture->values,
                            .shape = wt_channel_shape_for(with->capture->channel_bytes),
                            .engine = with->capture->engine};
    with->was_greeted =
        wt_socket_send(with->fd, &(struct iovec){&settings, sizeof settings}, 1, with->pulse_fd);
    return true;
}

static void answer(const session *to, const char *symbol)
{
    bool is_wanted = wt_filter_wants_kernel(&to->capture->filter, symbol);
    wt_socket_send(to->fd, &(struct iovec){&is_wanted, sizeof is_wanted}, 1, -1);
}

static bool handle(session *from, wt_message *message, wt_error *error)
{
    switch (message->head.type) {
    case WT_MESSAGE_HELLO:
        return greet(from, &message->hello, error);
    case WT_MESSAGE_ALIVE:
        from->has_heard_driver = true;
        return true;
    case WT_MESSAGE_MAILBOX:
        if (!from->mailbox) from->mailbox = wt_mailbox_map(message->fd);
        return from->mailbox || wt_fail(error, "cannot share memory with the program");
    case WT_MESSAGE_KERNEL:
        answer(from, message->data);
        return true;
    case WT_MESSAGE_REFUSED:
        return wt_fail(error, "%s", message->data);
    case WT_MESSAGE_GOODBYE:
        from->ending = (wt_ending){WT_ENDED_EXIT, (uint32_t)message->goodbye.exit_status};
        from->is_over = true;
        if (from->recorder) wt_recorder_note_exit(from->recorder);
        return true;
    default:
        if (!from->recorder)
            from->recorder = wt_recorder_open(from->capture, from->pid, from->pulse, from->recording, error);
        return from->recorder && wt_recorder_take(from->recorder, message, error);
    }
}

static bool take_message(session *from, wt_error *error)
{
    wt_message message = {.fd = -1};
    bool ok = receive(from, &message, error) && (from->is_over || handle(from, &message, error));
    free(message.data);
    if (message.fd >= 0) close(message.fd);
    return ok;
}

/* A process that has gone has closed both directions. */
static bool was_dismissed(const session *which)
{
    struct pollfd wanted = {.fd = which->fd};
    return which->recorder && !which->ending.how && poll(&wanted, 1, 0) == 0;
}

static bool listen_until_over(session *to, wt_error *error)
{
    for (uint64_t tick_ns = wt_now_ns() + TICK_NS; !to->is_over;) {
        uint64_t now_ns = wt_now_ns();
        bool is_paused = wt_filter_is_paused() || to->recording->has_enough;
        if (is_paused != to->pulse->is_paused) to->pulse->is_paused = is_paused;
        if (now_ns >= tick_ns) {
            if (to->recorder && !wt_recorder_tick(to->recorder, TICK_NS, error)) return false;
            if (to->recorder && wt_recorder_heed_trigger(to->recorder)) {
                to->pulse->is_paused = true;
                return true;
            }
            to->pulse->beats++;
            tick_ns = now_ns + TICK_NS;
        }
        int timeout_ms = (int)((tick_ns - now_ns) / WT_MILLISECOND_NS) + 1;
        if (await_bytes(to, timeout_ms) && !take_message(to, error)) return false;
    }
    if (to->pulse->was_given_up && !to->ending.how)
        return wt_fail(error,
                       "warptrace was stopped or its disk stood still, and the program went on without it");
    return !was_dismissed(to) ||
           wt_fail(error, "warptrace was interrupted while process %d still ran", to->pid);
}

/* With CUPTI in the process first, subscribing succeeds and then no callback ever comes. A process that was
 * killed may simply not have come so far. */
static bool check_attached(const session *which, wt_ending_finder *find_ending, void *context,
                           wt_error *error)
{
    return !which->was_greeted || which->has_heard_driver ||
           (!which->ending.how && find_ending && find_ending(context, which->pid).how == WT_ENDED_SIGNAL) ||
           wt_fail(error,
                   "the driver never called warptrace back. Either it found no GPU, or a profiler (CUPTI, "
                   "Nsight, torch.profiler) or a sanitizer was attached first: the driver takes one tool at "
                   "a time. Run `warptrace doctor`, and run the program without other tools");
}

void wt_run_session(int fd, const wt_capture *capture, wt_ending_finder *find_ending, void *context,
                    wt_recording *recording)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    wt_error *error = &recording->error;
    bool ok = (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0) ||
              wt_fail(error, "cannot tell which process has attached; is it in another PID namespace?");
    session with = {.fd = fd, .pid = peer.pid, .capture = capture, .recording = recording};
    with.pulse = wt_pulse_new(&with.pulse_fd);
    ok = ok && (with.pulse || wt_fail(error, "cannot share memory with the program: %m"));
    ok = ok && listen_until_over(&with, error) && check_attached(&with, find_ending, context, error);
    if (!ok) shutdown(fd, SHUT_RDWR); /* the program runs on alone */
    if (with.pulse && with.recorder) {
        ok &= wt_recorder_stop(with.recorder, ok ? NULL : error->message, ok ? error : NULL);
        with.pulse->is_finishing = true;
        if (!with.ending.how && find_ending && !recording->has_enough)
            with.ending = find_ending(context, with.pid);
        if (!with.ending.how && recording->was_hung) with.ending = (wt_ending){WT_ENDED_SIGNAL, SIGKILL};
        ok &= wt_recorder_close(with.recorder, &with.ending, ok ? error : NULL);
    }
    wt_mailbox_unmap(with.mailbox);
    wt_pulse_unmap(with.pulse);
    if (with.pulse_fd >= 0) close(with.pulse_fd);
    recording->has_failed = !ok;
    if (recording->was_sifted && capture->on_sifted) capture->on_sifted(recording);
}
