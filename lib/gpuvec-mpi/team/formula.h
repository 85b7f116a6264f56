/* SPDX-License-Identifier: MIT */
/* Runs the exchanges of formulas that use global(). */
#ifndef GMPI_FORMULA_H
#define GMPI_FORMULA_H

#include "team.h"

/* Fills in the team's hooks, all but close. */
void gmpi_serve_formulas(gmpi_team *team);

#endif
