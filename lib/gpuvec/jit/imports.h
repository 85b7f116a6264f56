/* SPDX-License-Identifier: MIT */
/* Keeps NVRTC's hands off the process while it runs on our thread. */
#ifndef GVEC_JIT_IMPORTS_H
#define GVEC_JIT_IMPORTS_H

#include <link.h>

/* From now on, what the library asks of signal() and atexit() on the calling thread is not done. */
void gvec_imports_confine(const struct link_map *library);

#endif
