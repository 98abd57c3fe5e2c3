/* Compiles the kernels with NVIDIA's run-time compiler. */
#ifndef XTI_DEVICE_NVRTC_H
#define XTI_DEVICE_NVRTC_H

/* An image for cuModuleLoadData, which the caller frees, or NULL after a failure. The architecture
 * is ten times the compute capability. One thread calls this at a time. */
char *xti_nvrtc_compile(int driver_major, int architecture);

#endif
