/* Branch-free conversion of an 8-bit mask to the indices of its set bits. */
#ifndef RBE_PAIR_BIT_INDICES_H
#define RBE_PAIR_BIT_INDICES_H

#include <stdint.h>
#include <string.h>

enum { BYTES_PER_WORD = 8 };

/* Row b starts with the indices of the set bits of b, in ascending order. */
extern const uint8_t rbe_set_bit_indices[256][8];

/* Writes `offset` plus the index of each set bit, and returns the end of those entries. It always
 * stores BYTES_PER_WORD bytes. */
static inline uint8_t *append_bit_indices(unsigned bits, unsigned offset, uint8_t *output) {
    uint64_t indices;
    memcpy(&indices, rbe_set_bit_indices[bits], sizeof indices);
    indices += offset * UINT64_C(0x0101010101010101);
    memcpy(output, &indices, sizeof indices);
    return output + __builtin_popcount(bits);
}

#endif
