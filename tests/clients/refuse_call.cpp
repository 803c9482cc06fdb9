// For CUDA_INJECTION64_PATH: the driver's call that REFUSED_CALL names reports a failure.
// The suite's fault layer is a preload, which a client with a static runtime or with driver calls never meets.
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>

#include <cstdlib>
#include <string_view>

static void refuse(void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* data) {
  const auto* call = static_cast<const CUpti_CallbackData*>(data);
  if (call->callbackSite == CUPTI_API_EXIT)
    *static_cast<CUresult*>(call->functionReturnValue) = CUDA_ERROR_NOT_SUPPORTED;
}

extern "C" int InitializeInjection() {
  const char* const refused = std::getenv("REFUSED_CALL");
  CUpti_SubscriberHandle subscriber = nullptr;
  if (refused == nullptr || cuptiSubscribe(&subscriber, refuse, nullptr) != CUPTI_SUCCESS) return 0;
  for (CUpti_CallbackId id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; ++id) {
    const char* name = nullptr;
    cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    if (name != nullptr && std::string_view{name}.rfind(refused, 0) == 0)
      cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  return 1;
}
