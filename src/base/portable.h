/* What a header needs in order to be compiled for the host and for a GPU alike. Such a header
 * includes only others of its kind, and is written in the common subset of C and C++. */
#ifndef XTI_BASE_PORTABLE_H
#define XTI_BASE_PORTABLE_H

#if defined __CUDACC_RTC__ || defined __HIPCC_RTC__
/* A run-time compiler has no standard headers. */
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;
#define UINT32_C(value) value##U
#define UINT64_C(value) value##ULL
#define INT32_MAX 0x7fffffff
#define INT64_MAX 0x7fffffffffffffffLL
#define FLT_MANT_DIG 24
#define DBL_MANT_DIG 53
#define FLT_MAX 3.40282346638528859812e+38F
#define DBL_MAX 1.79769313486231570815e+308
#else
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#endif

/* Functions start with one of these. A GPU does not inline the second kind. */
#if defined __CUDACC__ || defined __HIPCC__
#define XTI_ON_GPU
#define XTI_PORTABLE static __device__ inline
#define XTI_PORTABLE_CALL static __device__ __attribute__((noinline))
#else
#define XTI_PORTABLE static inline
#define XTI_PORTABLE_CALL static inline
#endif

#endif
