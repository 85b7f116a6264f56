/* SPDX-License-Identifier: MIT */
/* Runs a reader on texts in memory, and compares what it gives. */
#include "reading.h"

#include "../../doc/examples/readers/cloud.h"
#include "../../doc/examples/readers/entries.h"
#include "tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void describe_entries(text_file *text, FILE *out)
{
    entry_list list;

    entries_read(text, &list);
    for (size_t i = 0; i < list.count; i++)
        fprintf(out, "%s%" PRId64 " %" PRId64 " %.15g", i ? "|" : "", list.items[i].row,
                list.items[i].col, 1000 * list.items[i].value);
    entries_free(&list);
}

static void describe_cloud(text_file *text, FILE *out)
{
    point_cloud cloud;

    cloud_read(text, &cloud);
    for (size_t i = 0; i < 3 * cloud.count; i++)
        fprintf(out, "%s%.15g", i % 3 ? " " : i ? "|" : "", 1000 * cloud.xyz[i]);
    cloud_free(&cloud);
}

static void check_reading(reader_kind kind, const char *name, const reading *want)
{
    char got[1024] = "";
    FILE *out = fmemopen(got, sizeof got, "w");
    text_file text;
    bool right;

    if (!CHECK(out != NULL))
        return;
    if (text_open_memory(&text, name, want->text, want->size))
        (kind == READ_ENTRIES ? describe_entries : describe_cloud)(&text, out);
    text_close(&text);
    fclose(out);
    if (want->result[0] == '!')
        right = !got[0] && strstr(text.error, want->result + 1);
    else
        right = !text_failed(&text) && strcmp(got, want->result) == 0;
    if (right && (want->note ? strstr(text.notes, want->note) != NULL : !text.notes[0]))
        return;
    tap_fail(__FILE__, __LINE__, "got '%s', error '%s', notes '%s'; wanted '%s', notes '%s'", got,
             text.error, text.notes, want->result, want->note ? want->note : "");
    tap_note("from: %s", text_show(&text, span_of(want->text)));
}

void check_readings(reader_kind kind, const char *name, const reading *readings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_reading(kind, name, &readings[i]);
}
