// A custom device for Paddle, named "pretend", whose memory is the host's. It has no kernels.
#include <array>
#include <cstdlib>
#include <cstring>

#include "paddle/phi/backends/device_ext.h"

void InitPlugin(CustomRuntimeParams* params) {
  PADDLE_CUSTOM_RUNTIME_CHECK_VERSION(params);
  params->device_type = const_cast<char*>("pretend");
  params->sub_device_type = const_cast<char*>("1");
  C_DeviceInterface& api = *params->interface;
  std::memset(&api, 0, sizeof api);
  api.size = sizeof api;

  auto nothing = [](auto...) { return C_SUCCESS; };
  api.set_device = api.synchronize_device = nothing;
  api.get_device = [](C_Device device) { return device->id = 0, C_SUCCESS; };
  api.create_stream = nothing;
  api.destroy_stream = api.synchronize_stream = nothing;
  api.create_event = nothing;
  api.destroy_event = api.synchronize_event = nothing;
  api.record_event = api.stream_wait_event = nothing;

  api.device_memory_allocate = api.host_memory_allocate = [](C_Device, void** block, size_t size) {
    return posix_memalign(block, 512, size) ? C_FAILED : C_SUCCESS;
  };
  api.device_memory_deallocate = api.host_memory_deallocate = [](C_Device, void* block, size_t) {
    std::free(block);
    return C_SUCCESS;
  };
  api.memory_copy_h2d = api.memory_copy_d2h = api.memory_copy_d2d = [](C_Device, void* to, const void* from, size_t size) {
    std::memcpy(to, from, size);
    return C_SUCCESS;
  };
  api.get_device_count = [](size_t* count) { return *count = 1, C_SUCCESS; };
  api.get_device_list = [](size_t* devices) { return *devices = 0, C_SUCCESS; };
  api.device_min_chunk_size = [](C_Device, size_t* size) { return *size = 512, C_SUCCESS; };
  api.device_memory_stats = [](C_Device, size_t* total, size_t* free) { return *total = *free = 1 << 26, C_SUCCESS; };
}
