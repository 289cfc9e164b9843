/* The smooth part of the Ewald pair interaction, as polynomials in r^2. For two unit charges:
 *
 *     energy = 1 / r - E(t)        force = (1 / r^3 - F(t)) r        t = r^2 / cutoff^2 - center
 *
 * E approximates erf(g r) / r, or the prolate function's smooth term. It is the exact integral of
 * F, so forces are true gradients. */
#ifndef RBE_PAIR_SCREENING_H
#define RBE_PAIR_SCREENING_H

enum { RBE_MAX_SCREENING_TERMS = 48 };

/* In units of the cutoff. Coefficient n multiplies t^n. */
typedef struct rbe_screening {
    int degree; /* of F; that of E is one more */
    double center;
    double force[RBE_MAX_SCREENING_TERMS], energy[RBE_MAX_SCREENING_TERMS + 1];
} rbe_screening;

/* Finds the lowest degree whose force error is within `tolerance`, as a fraction of the bare
 * Coulomb force at the cutoff. Returns false if there is none, which occurs above g_cutoff of
 * about 8. A positive `bandwidth` selects the prolate function. */
bool rbe_fit_screening(double g_cutoff, double bandwidth, double tolerance, double center,
                       rbe_screening *fit);

/* The polynomials in units in which the cutoff is `cutoff`, so that t = r^2 - center, and divided
 * by `divisor`. They are zero for a cutoff of 0, which stands for no Coulomb term. */
rbe_screening rbe_scale_screening(const rbe_screening *screening, double cutoff, double divisor);

#endif
