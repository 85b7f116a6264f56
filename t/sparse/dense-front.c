/* SPDX-License-Identifier: MIT */
/* The front example's output for STEPS and FILE, computed on a dense grid with no library. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MIDDLE = 48, /* a whole number of blocks from the edge */
    SIDE = 2 * MIDDLE,
    CELLS = SIDE * SIDE * SIDE,
    LIFETIME = 6
};

/* The step at which each cell was lit, plus 1; 0 for never. No cell burns twice. */
static int lit_at[CELLS];

static int coordinate(int cell, int stride)
{
    return cell / stride % SIDE - MIDDLE;
}

static int age_of(int cell, int step)
{
    const int age = lit_at[cell] ? step + 2 - lit_at[cell] : 0;

    return age <= LIFETIME ? age : 0;
}

static void advance(int step)
{
    static const int moves[] = {1, -1, SIDE, -SIDE, SIDE * SIDE, -SIDE * SIDE};

    for (int cell = 0; cell < CELLS; cell++) {
        const bool slow = (coordinate(cell, SIDE * SIDE) + (1 << 21)) % 10 < 3;

        if (age_of(cell, step - 1) != (slow ? 2 : 1))
            continue;
        for (int face = 0; face < 6; face++)
            if (!lit_at[cell + moves[face]])
                lit_at[cell + moves[face]] = step + 1;
    }
}

static void print_size(int step)
{
    bool seen[CELLS / 64] = {false};
    int blocks = 0;
    int cells = 0;

    for (int cell = 0; cell < CELLS; cell++) {
        const int block =
            (cell / SIDE / SIDE / 4 * (SIDE / 4) + cell / SIDE % SIDE / 4) * (SIDE / 4) +
            cell % SIDE / 4;

        if (age_of(cell, step)) {
            cells++;
            blocks += !seen[block];
            seen[block] = true;
        }
    }
    printf("step %d blocks %d cells %d\n", step, blocks, cells);
}

int main(int argc, char **argv)
{
    const long steps = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    FILE *file = steps > 0 && steps < MIDDLE - 1 ? fopen(argv[2], "w") : NULL;

    if (!file)
        return EXIT_FAILURE;
    lit_at[MIDDLE * (SIDE * SIDE + SIDE + 1)] = 1;
    for (int step = 1; step <= steps; step++) {
        advance(step);
        if (step % 10 == 0 || step == steps)
            print_size(step);
    }
    for (int cell = 0; cell < CELLS; cell++)
        if (age_of(cell, (int)steps))
            fprintf(file, "%d %d %d %d\n", coordinate(cell, 1), coordinate(cell, SIDE),
                    coordinate(cell, SIDE * SIDE), age_of(cell, (int)steps));
    return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
