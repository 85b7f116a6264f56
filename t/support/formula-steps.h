/* SPDX-License-Identifier: MIT */
/* One use of each kind of step that a plan can have, and of each way to take the wider types. */
#ifndef FORMULA_STEPS_H
#define FORMULA_STEPS_H

#include "calls.h"
#include "ledger.h"

/* Each table works on the state beside it, which is strict and allocates through book. */

call_state real_step_state(ledger *book);
extern const public_call real_steps[];
extern const size_t real_step_count;

call_state half_step_state(ledger *book);
extern const public_call half_steps[];
extern const size_t half_step_count;

call_state complex_step_state(ledger *book);
extern const public_call complex_steps[];
extern const size_t complex_step_count;

#endif
