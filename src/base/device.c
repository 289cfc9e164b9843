#include "base/device.h"

static void release_copy(const rbe_device *device, rbe_buffer *copy, bool pinned) {
    if (copy->data) device->calls->release(device->state, copy->data, pinned);
    *copy = (rbe_buffer){0};
}

static bool reserve_copy(const rbe_device *device, rbe_buffer *copy, size_t bytes, bool pinned) {
    if (copy->data && bytes <= copy->bytes) return true;
    release_copy(device, copy, pinned);
    const size_t capacity = bytes + bytes / 16 + 64;
    copy->data = device->calls->allocate(device->state, capacity, pinned);
    copy->bytes = copy->data ? capacity : 0;
    return copy->data != nullptr;
}

bool rbe_reserve_device_buffer(rbe_dual_buffer *buffer, const rbe_device *device, size_t bytes) {
    buffer->device = device;
    return device->calls ? reserve_copy(device, &buffer->on_device, bytes, false)
                         : rbe_reserve_buffer(&buffer->on_host, bytes);
}

bool rbe_reserve_dual_buffer(rbe_dual_buffer *buffer, const rbe_device *device, size_t bytes) {
    return rbe_reserve_device_buffer(buffer, device, bytes) &&
           (!device->calls || reserve_copy(device, &buffer->on_host, bytes, true));
}

void rbe_release_dual_buffer(rbe_dual_buffer *buffer) {
    if (!buffer->device || !buffer->device->calls) {
        rbe_release_buffer(&buffer->on_host);
        return;
    }
    release_copy(buffer->device, &buffer->on_host, true);
    release_copy(buffer->device, &buffer->on_device, false);
}

void rbe_copy_to_device(const rbe_dual_buffer *buffer, size_t offset, size_t bytes) {
    if (!buffer->on_device.data) return;
    buffer->device->calls->upload(buffer->device->state, (char *)buffer->on_device.data + offset,
                                  (char *)buffer->on_host.data + offset, bytes);
}

void rbe_copy_to_host(const rbe_dual_buffer *buffer, size_t offset, size_t bytes) {
    if (!buffer->on_device.data) return;
    buffer->device->calls->download(buffer->device->state, (char *)buffer->on_host.data + offset,
                                    (char *)buffer->on_device.data + offset, bytes);
    rbe_wait_for_device(buffer->device);
}
