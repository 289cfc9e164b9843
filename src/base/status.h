/* Error reporting with the offending parameter and its value. */
#ifndef RBE_BASE_STATUS_H
#define RBE_BASE_STATUS_H

#include "rbe.h"

/* Formats the message into `error`, which may be null, and returns `status`. */
[[gnu::format(printf, 3, 4)]] rbe_status rbe_report_error(rbe_error *error, rbe_status status,
                                                          const char *format, ...);

/* `error` may be null. */
static inline void rbe_clear_error(rbe_error *error) {
    if (error) error->message[0] = '\0';
}

#endif
