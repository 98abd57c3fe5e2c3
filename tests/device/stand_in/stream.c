/* The stand-in's streams and copies. Work runs as late as it may: only when its own stream, or its
 * context, is waited for. Until then a copy has read nothing, even from pageable memory. */
#include <stdlib.h>
#include <string.h>

#include "state.h"

/* Only non-blocking streams can be made. NULL and 1 name the legacy stream, and 2 the per-thread
 * one, which waits for that; all three are one stream here. */
struct CUstream_st {
  struct object object;
};

static struct work *pending; /* oldest first */

static CUstream checked(CUstream stream, const char *function) {
  if ((uintptr_t)stream <= 2) return NULL;
  object_check(stream, STREAM, function);
  return stream;
}

void stream_add(CUstream stream, struct work *work, void (*run)(const struct work *),
                const char *function) {
  struct work **link = &pending;
  while (*link) link = &(*link)->next;
  *work = (struct work){NULL, checked(stream, function), current_context(), run};
  *link = work;
  stand_in_controls.pending_work++;
}

static void run_stream(CUstream stream) {
  for (struct work **link = &pending, *work; (work = *link);) {
    if (work->stream != stream || work->context != current_context()) {
      link = &work->next;
      continue;
    }
    *link = work->next;
    stand_in_controls.pending_work--;
    work->run(work);
    free(work);
  }
}

/* Streams are independent, so the one with the newest work may finish first. */
static void run_context(void) {
  for (;;) {
    const struct work *newest = NULL;
    for (const struct work *work = pending; work; work = work->next)
      if (work->context == current_context()) newest = work;
    if (!newest) return;
    run_stream(newest->stream);
  }
}

static void release(struct object *stream) { free(stream); }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  if (flags != CU_STREAM_NON_BLOCKING) misuse("it has no blocking streams");
  *stream = zeroed(sizeof **stream);
  object_add(&(*stream)->object, STREAM, release);
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  ENTER(NEEDS_CONTEXT);
  object_check(stream, STREAM, __func__);
  run_stream(stream);
  object_destroy(&stream->object);
  return CUDA_SUCCESS;
}

/* A wait that fails reports work that has failed, so none is left running after it. */
static CUresult wait_for(CUstream stream, bool whole_context, const char *function) {
  const CUresult status = stand_in_enter(function, NEEDS_CONTEXT | MAY_FAIL);
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_LAUNCH_FAILED) {
    stand_in_controls.counts.context_waits += whole_context;
    if (whole_context)
      run_context();
    else
      run_stream(checked(stream, function));
  }
  stand_in_leave(&status);
  return status;
}

CUresult cuStreamSynchronize(CUstream stream) { return wait_for(stream, false, __func__); }

CUresult cuCtxSynchronize(void) { return wait_for(NULL, true, __func__); }

struct copy {
  struct work work;
  uint64_t to, from;
  size_t bytes;
  bool to_pageable, from_pageable;
};

static void *locate(uint64_t address, size_t bytes, bool is_pageable) {
  return is_pageable ? (void *)(uintptr_t)address : memory_find(address, bytes);
}

static void run_copy(const struct work *work) {
  const struct copy *copy = (const struct copy *)work;
  void *to = locate(copy->to, copy->bytes, copy->to_pageable);
  const void *from = locate(copy->from, copy->bytes, copy->from_pageable);
  if (!to || !from) misuse("memory was freed before a copy had run");
  memcpy(to, from, copy->bytes);
}

static CUresult add_copy(struct copy copy, CUstream stream, const char *function) {
  if (copy.bytes == 0) return CUDA_SUCCESS;
  if (!locate(copy.to, copy.bytes, copy.to_pageable) ||
      !locate(copy.from, copy.bytes, copy.from_pageable))
    return CUDA_ERROR_INVALID_VALUE;
  stand_in_controls.counts.pageable_copies += copy.to_pageable || copy.from_pageable;
  struct copy *kept = zeroed(sizeof *kept);
  *kept = copy;
  stream_add(stream, &kept->work, run_copy, function);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  stand_in_controls.counts.uploads++;
  stand_in_controls.counts.uploaded_bytes += (long)bytes;
  struct copy copy = {.to = to, .from = (uintptr_t)from, .bytes = bytes};
  copy.from_pageable = !memory_is_known(copy.from);
  return add_copy(copy, stream, __func__);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  stand_in_controls.counts.downloads++;
  stand_in_controls.counts.downloaded_bytes += (long)bytes;
  struct copy copy = {.to = (uintptr_t)to, .from = from, .bytes = bytes};
  copy.to_pageable = !memory_is_known(copy.to);
  return add_copy(copy, stream, __func__);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  return add_copy((struct copy){.to = to, .from = from, .bytes = bytes}, stream, __func__);
}
