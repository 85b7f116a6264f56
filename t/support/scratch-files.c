/* SPDX-License-Identifier: MIT */
/* Gives a test an empty folder to work in, and reads and writes whole files. */
#include "scratch-files.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tap.h"

static char root[PATH_MAX];
static pid_t owner;

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    remove(path);
    return 0;
}

static void remove_all(void)
{
    if (getpid() == owner)
        nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_enter(void)
{
    static char folder[PATH_MAX + 16];

    if (!owner) {
        const char *temporary = getenv("TMPDIR");

        snprintf(root, sizeof root, "%s/gpuvec-test-XXXXXX",
                 temporary && temporary[0] == '/' ? temporary : "/tmp");
        if (mkdtemp(root) && atexit(remove_all) == 0)
            owner = getpid();
    }
    snprintf(folder, sizeof folder, "%s/XXXXXX", root);
    if (!owner || !mkdtemp(folder) || chdir(folder) != 0) {
        printf("Bail out! cannot make %s\n", folder);
        exit(EXIT_FAILURE);
    }
    return folder;
}

size_t scratch_count(const char *folder)
{
    DIR *listing = opendir(folder);
    size_t count = 0;

    if (!listing)
        return 0;
    for (const struct dirent *found = readdir(listing); found; found = readdir(listing))
        count += strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void scratch_write(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");

    CHECK(file != NULL);
    if (file) {
        CHECK_INT(fwrite(data, 1, bytes, file), bytes);
        CHECK_INT(fclose(file), 0);
    }
}

char *scratch_read(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    struct stat status;

    *bytes = file && fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;

    char *data = tap_allocate(*bytes + 1, 1);

    CHECK(file != NULL);
    if (file) {
        CHECK_INT(fread(data, 1, *bytes, file), *bytes);
        fclose(file);
    }
    return data;
}

bool scratch_holds(const char *path, const char *text)
{
    size_t bytes;
    char *data = scratch_read(path, &bytes);
    const bool same = bytes == strlen(text) && memcmp(data, text, bytes) == 0;

    free(data);
    return same;
}

void scratch_limit_files(size_t bytes)
{
    struct rlimit limit;

    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}
