/* Compiles the kernels with NVIDIA's run-time compiler. */
#ifndef XTI_DEVICE_NVRTC_H
#define XTI_DEVICE_NVRTC_H

struct xti_nvrtc_target {
  int driver_major;
  int architecture; /* ten times the compute capability */
};

/* Gives NULL, or else the reason why it cannot be loaded, which is not recorded. */
const char *xti_nvrtc_load(struct xti_nvrtc_target target);

/* An image for cuModuleLoadData, which the caller frees, or NULL after a failure. */
char *xti_nvrtc_compile(struct xti_nvrtc_target target);

#endif
