/* The spreading window: a Kaiser-Bessel profile of width - 2 points, convolved with two unit boxcar
 * functions.
 *
 * The boxcars make it reproduce constant and linear potentials exactly, so a large smooth potential
 * causes no spurious force. They also make its derivative continuous, so forces are exact
 * gradients. Frequencies are in radians per grid spacing. */
#ifndef RBE_EWALD_WINDOW_H
#define RBE_EWALD_WINDOW_H

#include "base/macros.h"

enum { RBE_MAX_WIDTH = 16 };

/* The window widths available to the planner, in search order. */
#define RBE_WIDTHS 6, 4, 5, 8, 10, 12, 14, 16

/* The weight of stencil point i is the polynomial power[i] in the atom's offset. */
typedef struct rbe_window {
    int width; /* the polynomials have width + 2 coefficients */
    double power[RBE_MAX_WIDTH][RBE_MAX_WIDTH + 2];
} rbe_window;

/* The global grid and its spreading window. */
typedef struct rbe_grid {
    int points[3];
    double shape;
    rbe_window window;     /* its width is 0 where there is no grid */
    double *deconvolve[3]; /* reciprocal of the window's transform, for m from 0 to kmax */
} rbe_grid;

/* `shape` is the Kaiser-Bessel parameter divided by pi (width - 2). */
void rbe_init_window(int width, double shape, rbe_window *window);

/* Sets inverse[m], for m from 0 to `kmax`, to the reciprocal of the Fourier transform of the
 * window's polynomials at the frequency 2 pi m / points, which must not exceed pi. */
void rbe_compute_deconvolution(const rbe_window *window, int points, int kmax, double *inverse);

/* The closed-form transform of the profile alone, up to a constant, at any frequency. The boxcars
 * multiply it by (sin(frequency / 2) / (frequency / 2))^2. */
double rbe_compute_profile_transform(int width, double shape, double frequency);

#endif
