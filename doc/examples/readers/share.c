/* SPDX-License-Identifier: MIT */
/*
 * Reads one of several equal stretches of a file of matrix entries. The usual reader gets the
 * file's head, which ends with its first line of numbers, and then the lines that start in the
 * stretch.
 */
#include "share.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_HEAD = 1 << 16,
    GZIP_FIRST_BYTE = 0x1f
};

typedef struct source {
    const char *path;
    FILE *file;
    long head; /* its length */
} source;

/* The head's length, or 0 if there is none in plain text. */
static long measure_head(FILE *file)
{
    bool starts_line = true, has_numbers = false;

    for (long length = 1; length <= LONGEST_HEAD; length++) {
        const int c = getc(file);

        if (c == EOF || c == 0 || c == GZIP_FIRST_BYTE)
            return 0;
        if (c == '\n' && has_numbers)
            return length;
        has_numbers |= starts_line && is_digit((char)c);
        starts_line = c == '\n' || (starts_line && strchr(" \t+-\"", c));
    }
    return 0;
}

/* Where the first line starts that does not start before offset, or -1. */
static long next_line_start(FILE *file, long offset)
{
    int c = 0;

    if (fseek(file, offset - 1, SEEK_SET) != 0)
        return -1;
    while (c != '\n' && c != EOF)
        c = getc(file);
    return ferror(file) ? -1 : ftell(file);
}

static bool read_at(FILE *file, long first, long end, char *bytes)
{
    return fseek(file, first, SEEK_SET) == 0 &&
           fread(bytes, 1, (size_t)(end - first), file) == (size_t)(end - first);
}

/* Reads the head and the bytes from first up to end, as one text, which it closes. */
static bool read_excerpt(const source *from, long first, long end, edge_direction direction,
                         text_file *text, entry_list *list)
{
    memset(text, 0, sizeof *text);
    text->name = from->path;
    text->is_excerpt = true;
    text->size = (size_t)(from->head + end - first);
    text->bytes = (char *)malloc(text->size + 1);

    const bool is_read = text->bytes && read_at(from->file, 0, from->head, text->bytes) &&
                         read_at(from->file, first, end, text->bytes + from->head) &&
                         text_decode(text) && entries_read(text, direction, list);

    text_close(text);
    return is_read;
}

static bool read_stretch(const source *from, long first, long end, edge_direction direction,
                         bool keeps_head, entry_share *share)
{
    entry_list *list = &share->list;
    text_file text;

    if (first < 0 || end < first || !read_excerpt(from, 0, 0, direction, &share->head, list))
        return false;

    /* An edge list's head ends with its first edge. */
    const size_t repeated = keeps_head ? 0 : list->count;

    share->declared = list->missing;
    entries_free(list);
    if (!read_excerpt(from, first, end, direction, &text, list) ||
        strcmp(text.notes, share->head.notes) != 0 || list->count < repeated)
        return false;
    share->found = share->declared - list->missing;
    list->count -= repeated;
    if (repeated)
        memmove(list->items, list->items + repeated, list->count * sizeof *list->items);
    return true;
}

bool share_read(const char *path, edge_direction direction, int part, int parts, entry_share *share)
{
    source from = {path, NULL, 0};
    struct stat facts;
    bool is_read = false;

    memset(share, 0, sizeof *share);
    if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    from.file = fopen(path, "rb");
    if (!from.file)
        return false;
    from.head = measure_head(from.file);
    if (from.head) {
        const long body = (long)facts.st_size - from.head;
        const long first = next_line_start(from.file, from.head + body * part / parts);
        const long end = next_line_start(from.file, from.head + body * (part + 1) / parts);

        is_read = read_stretch(&from, first, end, direction, part == 0, share);
    }
    fclose(from.file);
    if (!is_read)
        entries_free(&share->list);
    return is_read;
}
