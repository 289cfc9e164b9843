/* The counter-based generator Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11, 2011), for the
 * host and for devices. */
#ifndef RBE_BASE_PHILOX_H
#define RBE_BASE_PHILOX_H

#include "rbe.h"

/* Overwrites the counter in `words` with four random words, a pure function of the counter and
 * `key`. */
RBE_INLINE void rbe_apply_philox(uint64_t key, uint32_t words[4]) {
    uint32_t low_key = (uint32_t)key, high_key = (uint32_t)(key >> 32);
    for (int round = 0; round < 10; round++, low_key += 0x9E3779B9U, high_key += 0xBB67AE85U) {
        const uint64_t product0 = (uint64_t)0xD2511F53U * words[0];
        const uint64_t product1 = (uint64_t)0xCD9E8D57U * words[2];
        words[0] = (uint32_t)(product1 >> 32) ^ words[1] ^ low_key;
        words[1] = (uint32_t)product1;
        words[2] = (uint32_t)(product0 >> 32) ^ words[3] ^ high_key;
        words[3] = (uint32_t)product0;
    }
}

#endif
