/* The stand-in for NVIDIA's driver, for machines without a GPU. Where the driver's documentation
 * leaves a choice, it takes the one that a wrong caller would like least. What the documentation
 * leaves undefined, and any leak, ends the process with a message.
 *
 * This header has what its files share. Each driver function starts with ENTER. */
#ifndef TESTS_DEVICE_STAND_IN_STATE_H
#define TESTS_DEVICE_STAND_IN_STATE_H

#include <stdint.h>

#include "device/cuda_subset.h"
#include "device/stand_in/controls.h"

extern struct stand_in_controls stand_in_controls;

/* Only primary contexts exist. As in the driver, a handle stays the same across a reset. */
struct CUctx_st {
  CUdevice device;
  int retains;
  bool is_active;
};

enum object_kind { ALLOCATION, STREAM, MODULE };

/* The first member of whatever a context owns, and destroys with itself. */
struct object {
  struct object *next;
  enum object_kind kind;
  CUcontext context;
  void (*release)(struct object *object); /* frees it */
};

void object_add(struct object *object, enum object_kind kind, void (*release)(struct object *));
void object_destroy(struct object *object);
/* Ends the process unless `handle` is a live object of this kind in the current context. */
void object_check(const void *handle, enum object_kind kind, const char *function);

CUcontext current_context(void);

_Noreturn void misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *zeroed(size_t bytes);

enum { NEEDS_INIT = 1, NEEDS_CONTEXT = 2 | NEEDS_INIT, MAY_FAIL = 4 };
CUresult stand_in_enter(const char *function, int conditions);
void stand_in_leave(const CUresult *status);

/* Holds the driver's lock until the function returns, and returns early if the call fails. */
#define ENTER(conditions)                                                                          \
  const CUresult entry_status __attribute__((cleanup(stand_in_leave))) =                           \
      stand_in_enter(__func__, conditions);                                                        \
  if (entry_status) return entry_status

enum { MEMORY_SIZE = 1 << 29 };

struct extent {
  uint64_t start, end;
};

/* The allocation around an address, or zeros if the current context can reach none there. */
struct extent memory_extent(uint64_t address);
/* Where the bytes at such an address really lie, or NULL unless all are in one allocation. */
void *memory_find(uint64_t address, size_t bytes);
bool memory_is_known(uint64_t address);
size_t memory_offset(uint64_t address); /* of a known address, below MEMORY_SIZE */
void memory_let_kernels_in(bool allowed);

/* For the checks of a kernel's loads and stores. `frame` lies above the kernel's stack. */
void access_begin_launch(const char *kernel, const void *frame);
void access_begin_thread(void);

/* A copy or a launch. It is the first member of a block from malloc, which the stream frees. */
struct work {
  struct work *next;
  CUstream stream;
  CUcontext context;
  void (*run)(const struct work *work);
};

void stream_add(CUstream stream, struct work *work, void (*run)(const struct work *),
                const char *function);

#endif
