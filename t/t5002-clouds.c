/* SPDX-License-Identifier: MIT */
/* The examples read .pcd and .xyz clouds, and name the fault in a malformed one. */
#include "examples/reading.h"
#include "tap.h"

#define POINTS "500 -1000 2000|3000 4000 5000"
#define XYZ "VERSION .7\nFIELDS x y z\n"

static void reads_pcd(gpuvec_context *ctx)
{
    static const reading readings[] = {
        GIVES("# .PCD\n" XYZ "SIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 2\n"
              "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA ascii\n.5 -1 2\n3 4 5\n",
              POINTS),
        GIVES("fields rgb z normal x y\r\ncount 1 1 3 1 1\r\ndata ASCII\r\n"
              "9 2 nan 9 9 .5 -1\r\n9 5 9 9 9 3 4\r\n",
              POINTS),
        NOTED(XYZ "POINTS 3\nDATA ascii\n.5 -1 2\nnan nan nan\n3 4 5\n", POINTS,
              "line 6: points with a NaN are left out (1 of 3)"),
    };

    (void)ctx;
    CHECK_READINGS(READ_CLOUD, "with no extension", readings);
}

static void refuses_malformed_pcd(gpuvec_context *ctx)
{
    static const reading readings[] = {
        REFUSED(XYZ "DATA binary\n\0\1\2", "line 3: only 'DATA ascii' can be read"),
        REFUSED(XYZ, "the file ends before its DATA line"),
        REFUSED(XYZ "1 2 3\n", "line 3: '1' is not a .pcd header entry"),
        REFUSED("DATA ascii\n1 2 3\n", "line 1: the header has no FIELDS line"),
        REFUSED("FIELDS x y rgb\n", "line 1: FIELDS must name z once"),
        REFUSED(XYZ "FIELDS z y x\n", "line 3: a second FIELDS line"),
        REFUSED(XYZ "COUNT 1 1\n", "line 3: COUNT has 2 values, but FIELDS has named 3"),
        REFUSED(XYZ "COUNT 1 2 1\n", "line 3: the y coordinate must have a COUNT of 1"),
        REFUSED(XYZ "WIDTH -1\n", "line 3: the WIDTH is negative"),
        REFUSED(XYZ "WIDTH 4e9\nHEIGHT 4e9\nDATA ascii\n", "WIDTH times HEIGHT is too large"),
        REFUSED(XYZ "WIDTH 2\nPOINTS 3\nDATA ascii\n", "POINTS is 3, but WIDTH times HEIGHT is 2"),
        REFUSED(XYZ "WIDTH 2\nDATA ascii\n1 2 3\n", "line 5: the file ends after 1 of the 2"),
        REFUSED(XYZ "POINTS 1\nDATA ascii\n1 2 3\n4 5 6\n", "line 6: more points than the 1"),
        REFUSED(XYZ "DATA ascii\n1 2 3 4\n", "line 4: 4 fields, where a point of this file has 3"),
        REFUSED(XYZ "DATA ascii\nnan nan nan\n", "the file holds no points but NaN"),
    };

    (void)ctx;
    CHECK_READINGS(READ_CLOUD, "a.pcd", readings);
}

static void reads_xyz(gpuvec_context *ctx)
{
    static const reading readings[] = {
        GIVES(".5 -1 2\n3 4 5", POINTS),
        GIVES("//X,Y,Z\n0.5,-1,2\n3,4,5\n", POINTS),
        GIVES("0,5 -1,0 2,0\n3,0 4,0 5,0\n", POINTS),
        GIVES("Z [m];Y [m];X [m]\n2;-1;0,5\n5;4;3\n", POINTS),
        NOTED("//id,X,Y,Z\n1,.5,-1,2\n2,3,4,5\n", POINTS, "line 1: this comment is taken"),
        NOTED("id x y z\n7 .5 -1 2\n8 3 4 5\n", POINTS, "column 'id' is not used"),
        NOTED(".5 -1 2 255 0 0\n3 4 5 0 0 255\n", POINTS, "the first 3 of 6 fields"),
        REFUSED("", "the file holds no points"),
        REFUSED("1 2 3\n4 5\n", "line 2: the z coordinate (field 3) is missing"),
        REFUSED("1 2 3 9\n4 5 9\n", "line 2: 3 fields, where a point of this file has 4"),
        REFUSED("x y z i\n4 5 9\n", "line 2: 3 fields, where a point of this file has 4"),
        REFUSED("1 inf 3\n", "line 1: the y coordinate 'inf' is not finite"),
        REFUSED("0,5\t-1\t1\xc2\xa0"
                "234,5\n",
                "the z coordinate '1\\xc2\\xa0234,5' is not a number; write it with no thousands"),
        REFUSED("%%MatrixMarket matrix\n1 1 1\n1 1 5\n", "line 1: this is a Matrix Market file"),
        REFUSED("ply\nformat ascii 1.0\n", "line 1: this is a PLY file"),
    };

    (void)ctx;
    CHECK_READINGS(READ_CLOUD, "a.xyz", readings);
}

int main(void)
{
    static const tap_case cases[] = {
        {"a .pcd header places x, y and z", reads_pcd, TAP_ONCE},
        {"a malformed .pcd gets its line and the cause", refuses_malformed_pcd, TAP_ONCE},
        {"an .xyz is read as saved, or refused with the cause", reads_xyz, TAP_ONCE},
    };

    return TAP_RUN(cases);
}
