#include "pair/bit_indices.h"

#define PREFIX_POPCOUNT(b, i) __builtin_popcount((b) & ((2 << (i)) - 1))

/* The index of set bit n, counted from 0, is the number of prefixes of b with at most n set bits.
 */
#define BIT_INDEX(b, n)                                                                            \
    ((PREFIX_POPCOUNT(b, 0) <= (n)) + (PREFIX_POPCOUNT(b, 1) <= (n)) +                             \
     (PREFIX_POPCOUNT(b, 2) <= (n)) + (PREFIX_POPCOUNT(b, 3) <= (n)) +                             \
     (PREFIX_POPCOUNT(b, 4) <= (n)) + (PREFIX_POPCOUNT(b, 5) <= (n)) +                             \
     (PREFIX_POPCOUNT(b, 6) <= (n)))
#define ROW(b)                                                                                     \
    {BIT_INDEX(b, 0), BIT_INDEX(b, 1), BIT_INDEX(b, 2), BIT_INDEX(b, 3),                           \
     BIT_INDEX(b, 4), BIT_INDEX(b, 5), BIT_INDEX(b, 6), BIT_INDEX(b, 7)}
#define ROWS_4(b) ROW(b), ROW((b) + 1), ROW((b) + 2), ROW((b) + 3)
#define ROWS_16(b) ROWS_4(b), ROWS_4((b) + 4), ROWS_4((b) + 8), ROWS_4((b) + 12)
#define ROWS_64(b) ROWS_16(b), ROWS_16((b) + 16), ROWS_16((b) + 32), ROWS_16((b) + 48)

const uint8_t rbe_set_bit_indices[256][8] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
