/* The text of kernels.c with its headers, which the build makes with embed.awk. */
#ifndef XTI_DEVICE_SOURCE_H
#define XTI_DEVICE_SOURCE_H

extern const char xti_kernel_source[];

#endif
