/* Whole sends and receives on a Unix stream socket, for both of its ends. */
#ifndef WT_COLLECTOR_SOCKET_H
#define WT_COLLECTOR_SOCKET_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

/* An abstract address, which leaves no file behind. Returns its length. */
socklen_t wt_socket_address(const char *name, struct sockaddr_un *address);

/* Uses up `parts`. Sends `passed_fd` along unless it is -1. Never raises SIGPIPE. */
bool wt_socket_send(int fd, struct iovec *parts, size_t count, int passed_fd);

/* False at the end of the stream. A descriptor that came along is left in `passed_fd`, which may be NULL. */
bool wt_socket_receive(int fd, void *bytes, size_t size_bytes, int *passed_fd);

#endif
