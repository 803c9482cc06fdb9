// What a sandbox or a virtualisation layer might get wrong: it forwards no wait on an event.
extern "C" int cudaStreamWaitEvent(void* /*stream*/, void* /*event*/, unsigned /*flags*/) { return 0; }
