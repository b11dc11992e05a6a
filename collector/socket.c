#include "collector/socket.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct cmsghdr head;
    char bytes[CMSG_SPACE(sizeof(int))];
} fd_control;

socklen_t wt_socket_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

bool wt_socket_send(int fd, struct iovec *parts, size_t count, int passed_fd)
{
    fd_control control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    if (passed_fd >= 0) {
        control.head.cmsg_len = CMSG_LEN(sizeof passed_fd);
        control.head.cmsg_level = SOL_SOCKET;
        control.head.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.head), &passed_fd, sizeof passed_fd);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    while (message.msg_iovlen) {
        ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(fd, &message, MSG_NOSIGNAL));
        if (sent < 0) return false;
        message.msg_control = NULL;
        message.msg_controllen = 0;
        size_t done = (size_t)sent;
        for (; message.msg_iovlen && done >= message.msg_iov->iov_len; message.msg_iovlen--)
            done -= message.msg_iov++->iov_len;
        if (!message.msg_iovlen) break;
        message.msg_iov->iov_base = (char *)message.msg_iov->iov_base + done;
        message.msg_iov->iov_len -= done;
    }
    return true;
}

bool wt_socket_receive(int fd, void *bytes, size_t size_bytes, int *passed_fd)
{
    for (size_t done = 0; done < size_bytes;) {
        fd_control control;
        struct iovec rest = {(char *)bytes + done, size_bytes - done};
        struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
        if (passed_fd) {
            message.msg_control = &control;
            message.msg_controllen = sizeof control;
        }
        ssize_t received = TEMP_FAILURE_RETRY(recvmsg(fd, &message, MSG_CMSG_CLOEXEC));
        if (received <= 0) return false;
        if (passed_fd && CMSG_FIRSTHDR(&message))
            memcpy(passed_fd, CMSG_DATA(&control.head), sizeof *passed_fd);
        done += (size_t)received;
    }
    return true;
}
