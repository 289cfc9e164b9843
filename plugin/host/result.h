// The result of an operation that returns no value.
#pragma once

#include <expected>
#include <string>

namespace rbe {

// The error is a clause for a log line or an error message.
using Result = std::expected<void, std::string>;

} // namespace rbe
