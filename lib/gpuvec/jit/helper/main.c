/* SPDX-License-Identifier: MIT */
/*
 * The program that runs NVRTC for libgpuvec, so that NVRTC's signal handlers, exit handlers and
 * crashes stay out of the caller's process. Its standard input is a socket to the library.
 */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gpuvec/jit/helper/nvrtc.h"

enum {
    SOCKET = STDIN_FILENO
};

/* A pipe or a lock of the caller's must not stay open on our account. */
static void drop_inherited_descriptors(void)
{
    const int nowhere = open("/dev/null", O_WRONLY);

    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);

    DIR *listing = opendir("/proc/self/fd");

    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);

        if (descriptor > STDERR_FILENO && descriptor != dirfd(listing))
            close(descriptor);
    }
    closedir(listing);
}

/*
 * Signals stay blocked, as in the thread that started us, since a batch system sends its warnings
 * to every process of a job. If that thread has died already, the greeting finds the socket closed.
 */
static void settle_in(void)
{
    const struct rlimit no_core = {0, 0};
    sigset_t terminate;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &no_core);
    /* This discards one that was sent to the caller's group before we had left it. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &terminate, NULL);
    drop_inherited_descriptors();
}

/* NVRTC frees and allocates megabytes in turn, and each page that goes back costs a fault. */
static void keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    enum {
        MEBIBYTE = 1 << 20
    };

    mallopt(M_MMAP_THRESHOLD, 32 * MEBIBYTE);
    mallopt(M_TRIM_THRESHOLD, 64 * MEBIBYTE);
    mallopt(M_TOP_PAD, 16 * MEBIBYTE);
#endif
}

static bool say(gvec_message_kind kind, const void *body, size_t bytes)
{
    return gvec_message_send(SOCKET, GVEC_ENDLESS_PATIENCE, kind, body, bytes) == 0;
}

static bool answer_request(const gvec_nvrtc *nvrtc)
{
    char cause[GVEC_CAUSE_BYTES];
    gvec_message_kind kind;
    gvec_blob request;
    gvec_blob cubin = {NULL, 0};

    if (gvec_message_receive(SOCKET, GVEC_ENDLESS_PATIENCE, &kind, &request) != 0)
        return false;

    const bool answered =
        kind == GVEC_MESSAGE_REQUEST && (gvec_nvrtc_compile(nvrtc, request.data, &cubin, cause)
                                             ? say(GVEC_MESSAGE_CUBIN, cubin.data, cubin.bytes)
                                             : say(GVEC_MESSAGE_REFUSAL, cause, strlen(cause)));

    free(request.data);
    free(cubin.data);
    return answered;
}

/* The arguments are the architecture and the toolkit. */
int main(int count, char **arguments)
{
    char cause[GVEC_CAUSE_BYTES];
    gvec_nvrtc nvrtc;

    if (count != 3) {
        fputs("libgpuvec starts this program to compile formulas; see gpuvec-jit(7).\n", stderr);
        return 2;
    }
    settle_in();
    keep_freed_memory();
    if (!gvec_nvrtc_load(&nvrtc, (int32_t)strtol(arguments[1], NULL, 10),
                         (int32_t)strtol(arguments[2], NULL, 10), cause)) {
        say(GVEC_MESSAGE_REFUSAL, cause, strlen(cause));
        return EXIT_FAILURE;
    }
    for (bool heard = say(GVEC_MESSAGE_GREETING, &nvrtc.identity, sizeof nvrtc.identity); heard;)
        heard = answer_request(&nvrtc);
    return EXIT_SUCCESS;
}
