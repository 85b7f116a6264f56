/* SPDX-License-Identifier: MIT */
/* Writes a header and a vector's elements to a new file, which then takes the old one's place. */
#include "config.h"

#include "save.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

enum {
    MOST_LINKS = 40,
    MOST_NAME_TRIES = 100
};

typedef struct writer {
    gvec_write_fn *fill;
    const void *user;
    bool seeks;
} writer;

/* Reports errno. */
static gpuvec_status cannot(const gvec_output *file, const char *verb)
{
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_IO, "cannot %s %s: %s", verb, file->path,
                               strerror(errno));
}

/* A pipe with no reader, and a file past its size limit, raise signals that end the process. */
static ssize_t write_without_signals(int descriptor, const void *data, size_t bytes)
{
    static const int signals[] = {SIGPIPE, SIGXFSZ};
    sigset_t ours;
    sigset_t pending;
    sigset_t callers_mask;

    sigemptyset(&ours);
    sigpending(&pending);
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        if (!sigismember(&pending, signals[i]))
            sigaddset(&ours, signals[i]);
    pthread_sigmask(SIG_BLOCK, &ours, &callers_mask);

    const ssize_t written = write(descriptor, data, bytes);
    const int cause = errno;

    if (written != (ssize_t)bytes)
        sigtimedwait(&ours, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &callers_mask, NULL);
    errno = cause;
    return written;
}

gpuvec_status gpuvec_private_write(const gvec_output *file, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t written =
            write_without_signals(file->descriptor, (const char *)data + done, bytes - done);

        if (written < 0 && errno != EINTR)
            return cannot(file, "write");
        if (written > 0)
            done += (size_t)written;
    }
    return GPUVEC_OK;
}

static gpuvec_status write_elements(const gvec_output *file, const gpuvec_vector *vector,
                                    size_t count)
{
    const gpuvec_type type = gpuvec_vector_type(vector);
    const size_t size = gpuvec_type_size(type);
    const size_t most = count < GVEC_FILE_CHUNK_BYTES / size ? count : GVEC_FILE_CHUNK_BYTES / size;
    void *memory = NULL;
    gpuvec_status status =
        gpuvec_private_allocate(file->ctx, GPUVEC_MEMORY_HOST, most * size, &memory);
    unsigned char *chunk = memory;

    for (size_t first = 0; !status && first < count; first += most) {
        const size_t now = count - first < most ? count - first : most;

        status = gpuvec_vector_read(vector, first, now, chunk);
        for (size_t i = 0; !status && type == GPUVEC_BOOL && i < now; i++)
            chunk[i] = chunk[i] != 0;
        if (!status)
            status = gpuvec_private_write(file, chunk, now * size);
    }
    if (memory)
        gpuvec_private_free(file->ctx, GPUVEC_MEMORY_HOST, memory, most * size);
    return status;
}

static gpuvec_status write_contents(const gvec_output *file, const void *user)
{
    static const uint64_t zeros = 0;
    const gvec_file_contents *contents = user;
    gpuvec_status status = gpuvec_private_write(file, contents->header, contents->header_bytes);

    if (!status)
        status = write_elements(file, contents->vector, contents->count);
    if (!status)
        status = gpuvec_private_write(file, &zeros, contents->padding);
    return status || !contents->next ? status : write_contents(file, contents->next);
}

static gpuvec_status close_output(const gvec_output *file, gpuvec_status status)
{
    return close(file->descriptor) != 0 && !status ? cannot(file, "write") : status;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Puts name after the first keep characters of path. */
static bool set_tail(char path[PATH_MAX], size_t keep, const char *name)
{
    if ((size_t)snprintf(path + keep, PATH_MAX - keep, "%s", name) < PATH_MAX - keep)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* The descriptor that a link such as /dev/fd/1 stands for, or -1 for any other path. */
static int descriptor_named(const char *path)
{
    const size_t length = folder_length(path);
    char folder[PATH_MAX];
    char found[PATH_MAX];
    char own[PATH_MAX];

    snprintf(folder, sizeof folder, "%.*s.", (int)length, path);
    return realpath(folder, found) && realpath("/proc/self/fd", own) && strcmp(found, own) == 0
               ? (int)strtol(path + length, NULL, 10)
               : -1;
}

/* Unlike realpath, it also follows a link to a file that does not exist yet, and stops at one that
 * stands for a descriptor. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];

    if (!set_tail(target, 0, path))
        return false;
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        const ssize_t length = readlink(target, link, sizeof link - 1);

        if (length < 0 || descriptor_named(target) >= 0)
            return true;
        link[length] = '\0';
        if (!set_tail(target, link[0] == '/' ? 0 : folder_length(target), link))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(const char *target, mode_t mode, char temporary[PATH_MAX])
{
    int descriptor = -1;

    memcpy(temporary, target, strlen(target) + 1);
    errno = EEXIST;
    for (int tries = 0; descriptor < 0 && errno == EEXIST && tries < MOST_NAME_TRIES; tries++) {
        struct timespec now;
        char name[64];

        clock_gettime(CLOCK_REALTIME, &now);
        snprintf(name, sizeof name, ".gpuvec-%d-%ld.part", (int)getpid(), now.tv_nsec + tries);
        if (set_tail(temporary, folder_length(target), name))
            descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    return descriptor;
}

/* As far as this user and file system allow. A group that cannot be kept gets no rights. */
static void inherit_rights(int descriptor, const struct stat *old)
{
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;

    fchmod(descriptor, old->st_mode & (same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

/* old is NULL if there is no file yet. */
static gpuvec_status replace(gvec_output *file, const char *target, const struct stat *old,
                             const writer *contents)
{
    char temporary[PATH_MAX];

    if (old && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0)
        return cannot(file, "write");
    file->descriptor = create_beside(target, old ? S_IRUSR | S_IWUSR : DEFFILEMODE, temporary);
    if (file->descriptor < 0)
        return cannot(file, "create");
    if (old)
        inherit_rights(file->descriptor, old);

    gpuvec_status status = contents->fill(file, contents->user);

    if (!status && fsync(file->descriptor) != 0 && errno != EINVAL)
        status = cannot(file, "write");
    status = close_output(file, status);
    if (!status && rename(temporary, target) != 0)
        status = cannot(file, "replace");
    if (status)
        unlink(temporary);
    return status;
}

static gpuvec_status save(gpuvec_context *ctx, const char *path, const writer *contents)
{
    gvec_output file = {ctx, path, -1};
    char target[PATH_MAX];
    struct stat old;

    if (!path)
        return gvec_fail_null(ctx, "path");
    if (!path[0])
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "path is empty");

    const gpuvec_status status = gpuvec_private_refuse_capture(ctx, "wait");

    if (status)
        return status;
    if (!follow_links(path, target))
        return cannot(&file, "write");
    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace(&file, target, NULL, contents) : cannot(&file, "write");

    const int already_open = descriptor_named(target);

    if (S_ISREG(old.st_mode) && already_open < 0)
        return replace(&file, target, &old, contents);
    if (contents->seeks)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_IO,
                                   "cannot write %s: it is not a regular file that can be replaced",
                                   path);

    /* A pipe or a device has no contents to keep, and must not be replaced. Nor must a file that
     * the process has open: that is written from where its descriptor stands. */
    file.descriptor = S_ISREG(old.st_mode) ? fcntl(already_open, F_DUPFD_CLOEXEC, 0)
                                           : open(path, O_WRONLY | O_CLOEXEC);
    if (file.descriptor < 0)
        return cannot(&file, "write");
    return close_output(&file, contents->fill(&file, contents->user));
}

gpuvec_status gvec_save(gpuvec_context *ctx, const char *path, const gvec_file_contents *contents)
{
    return save(ctx, path, &(writer){write_contents, contents, false});
}

gpuvec_status gpuvec_private_replace_file(gpuvec_context *ctx, const char *path,
                                          gvec_write_fn *fill, const void *user)
{
    return save(ctx, path, &(writer){fill, user, true});
}
