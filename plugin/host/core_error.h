// Builds the error message for a failed call of the C core.
#pragma once

#include "rbe.h"

#include <mpi.h>

#include <climits>
#include <string>

namespace rbe {

// The message that this rank recorded, or the generic text of `status` if it recorded none.
inline std::string get_error_message(rbe_status status, const rbe_error &error) {
    return error.message[0] ? error.message : rbe_status_text(status);
}

// Collective. Only the ranks that detected the error have a message, so all use that of the lowest
// such rank.
inline std::string get_error_message(rbe_status status, rbe_error error, MPI_Comm world) {
    int rank = 0;
    MPI_Comm_rank(world, &rank);
    int root = error.message[0] ? rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &root, 1, MPI_INT, MPI_MIN, world);
    if (root != INT_MAX) MPI_Bcast(error.message, sizeof error.message, MPI_CHAR, root, world);
    return get_error_message(status, error);
}

} // namespace rbe
