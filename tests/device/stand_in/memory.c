/* The stand-in's memory. The same pages are mapped twice. Device memory gets addresses in the first
 * range, which can be touched only while a kernel runs. Pinned and managed memory get addresses in
 * the second, through which copies also reach device memory. As in the driver, a freed address is
 * soon reused. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "state.h"

enum { GRANULE = 1 << 16, NUM_GRANULES = MEMORY_SIZE / GRANULE, UNWRITTEN = 0xDB };
#define RANGE ((uint64_t)MEMORY_SIZE)

enum memory_kind { DEVICE, POOLED, MANAGED, PINNED };

struct allocation {
  struct object object;
  enum memory_kind kind;
  uint64_t address;
  size_t bytes;
  unsigned long long id;
};

static uint64_t base;
static struct allocation *owners[NUM_GRANULES];

__attribute__((constructor)) static void reserve(void) {
  const int file = memfd_create("stand-in", MFD_CLOEXEC);
  char *start = mmap(NULL, 2 * RANGE, PROT_NONE, MAP_SHARED, file, 0);
  if (start == MAP_FAILED || ftruncate(file, MEMORY_SIZE) ||
      mmap(start + RANGE, RANGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) ==
          MAP_FAILED)
    misuse("it cannot reserve its addresses");
  close(file);
  base = (uintptr_t)start;
}

void memory_let_kernels_in(bool allowed) {
  if (mprotect((void *)(uintptr_t)base, RANGE, allowed ? PROT_READ | PROT_WRITE : PROT_NONE))
    misuse("it cannot protect its memory");
}

size_t memory_offset(uint64_t address) { return (address - base) % RANGE; }

/* For the stand-in for a GPU-aware MPI. */
void *stand_in_host_address(const void *address);
void *stand_in_host_address(const void *address) {
  const uint64_t bits = (uintptr_t)address;
  return (void *)(uintptr_t)(bits - base < RANGE ? bits + RANGE : bits);
}

static struct allocation *allocation_at(uint64_t address) {
  if (address - base >= 2 * RANGE) return NULL;
  struct allocation *found = owners[memory_offset(address) / GRANULE];
  return found && address - found->address < found->bytes ? found : NULL;
}

bool memory_is_known(uint64_t address) { return allocation_at(address); }

struct extent memory_extent(uint64_t address) {
  const struct allocation *found = allocation_at(address);
  if (!found || (found->kind < MANAGED && found->object.context != current_context()))
    return (struct extent){0, 0};
  return (struct extent){found->address, found->address + found->bytes};
}

void *memory_find(uint64_t address, size_t bytes) {
  if (address + bytes > memory_extent(address).end) return NULL;
  return stand_in_host_address((void *)(uintptr_t)address);
}

/* At least one unused byte follows each allocation. */
static size_t granules_of(size_t bytes) { return bytes / GRANULE + 1; }

static void set_owner(const struct allocation *allocation, struct allocation *owner) {
  const size_t first = memory_offset(allocation->address) / GRANULE;
  for (size_t i = 0; i < granules_of(allocation->bytes); i++) owners[first + i] = owner;
}

static void release(struct object *object) {
  struct allocation *allocation = (struct allocation *)object;
  set_owner(allocation, NULL);
  /* So that MPI, if it still sends from here, sends wrong values. */
  memset(stand_in_host_address((void *)(uintptr_t)allocation->address), UNWRITTEN,
         allocation->bytes);
  free(allocation);
}

static CUresult allocate(CUdeviceptr *address, size_t bytes, enum memory_kind kind) {
  static unsigned long long last_id;
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (stand_in_controls.is_full) return CUDA_ERROR_OUT_OF_MEMORY;
  size_t first = 0;
  for (size_t end = 0; end - first < granules_of(bytes); end++) {
    if (end == NUM_GRANULES) return CUDA_ERROR_OUT_OF_MEMORY;
    if (owners[end]) first = end + 1;
  }
  struct allocation *made = zeroed(sizeof *made);
  *address = base + first * GRANULE + (kind < MANAGED ? 0 : RANGE);
  *made = (struct allocation){.kind = kind, .address = *address, .bytes = bytes, .id = ++last_id};
  object_add(&made->object, ALLOCATION, release);
  set_owner(made, made);
  memset(memory_find(*address, bytes), UNWRITTEN, bytes);
  stand_in_controls.counts.allocations++;
  return CUDA_SUCCESS;
}

/* The driver may wait for pending work here, but need not. So this does not. */
static CUresult deallocate(uint64_t address, bool is_pinned, const char *function) {
  struct allocation *found = allocation_at(address);
  if (!found || found->address != address || (found->kind == PINNED) != is_pinned)
    misuse("%s got an address that is not its to free", function);
  object_destroy(&found->object);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  return allocate(address, bytes, DEVICE);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  (void)stream;
  return allocate(address, bytes, POOLED);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  return flags == CU_MEM_ATTACH_GLOBAL ? allocate(address, bytes, MANAGED)
                                       : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  if (flags > 3) misuse("it has no write-combined memory");
  CUdeviceptr made = 0;
  const CUresult status = allocate(&made, bytes, PINNED);
  *address = (void *)(uintptr_t)made;
  return status;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER(NEEDS_CONTEXT);
  return deallocate(address, false, __func__);
}

CUresult cuMemFreeHost(void *address) {
  ENTER(NEEDS_CONTEXT);
  return deallocate((uintptr_t)address, true, __func__);
}

/* Memory that the driver does not know gives success and zeros. A pool belongs to no context. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  ENTER(NEEDS_INIT);
  const struct allocation *found = allocation_at(address);
  for (unsigned i = 0; i < count; i++) switch (attributes[i]) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      *(CUcontext *)values[i] = found && found->kind != POOLED ? found->object.context : NULL;
      break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(unsigned *)values[i] = !found                  ? 0
                               : found->kind == PINNED ? CU_MEMORYTYPE_HOST
                                                       : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      *(unsigned long long *)values[i] = found ? found->id : 0;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *(unsigned *)values[i] = found && found->kind == MANAGED;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *(int *)values[i] = found ? found->object.context->device : 0;
      break;
    default: misuse("it lacks pointer attribute %u", attributes[i]);
    }
  return CUDA_SUCCESS;
}
