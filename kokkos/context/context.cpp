#include "context/context.h"

namespace rbe::device {

void Context::wait(const void *client) {
    if (has_queued_work) launch("rbe::wait", [] { Space().fence(); }, client);
    has_queued_work = false;
    wait_count++;
}

const char *Context::get_error() const {
    return errors.empty() ? nullptr : errors.front().message.c_str();
}

void Context::clear_error(const void *client) {
    errors.remove_if([&](const Error &error) { return error.client == client; });
}

void Context::record_error(const char *region, const char *cause, const void *client) {
    for (const Error &error : errors)
        if (error.client == client) return;
    errors.push_back({client, std::string(region) + ": " + cause});
}

} // namespace rbe::device
