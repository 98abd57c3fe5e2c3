/* A vendor's driver, as a table of operations. It is found at run time, in a process that has
 * loaded it already. A function that gives an int gives a status, and has recorded any failure. */
#ifndef XTI_DEVICE_DRIVER_H
#define XTI_DEVICE_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xti_launch;

/* Where an address lies, if not in the host's memory. */
struct xti_location {
  const struct xti_driver *driver; /* NULL for the host */
  int ordinal;                     /* the number of the GPU */
  bool is_managed;
  void *context;       /* the driver's; NULL if the memory belongs to none */
  uint64_t allocation; /* a number that the driver never gives twice, or 0 */
};

enum xti_memory_kind { XTI_DEVICE_MEMORY, XTI_PINNED_MEMORY, XTI_NUM_MEMORY_KINDS };
enum xti_copy_direction { XTI_TO_HOST, XTI_TO_DEVICE };

/* The kernels in one context, and the stream on which they and all copies run. */
struct xti_queue {
  void *module, *stream;
  void *kernels[2]; /* the one that copies, and the one that also computes */
};

/* Those that take no context need the calling thread to have entered one. */
struct xti_kernel_driver {
  /* Whether `open` will find what it needs to compile the kernels. A no is not recorded. */
  bool (*has_compiler)(void *context);

  int (*enter)(void *context);
  void (*leave)(void);

  /* Opening starts from zeros. Closing also undoes an opening that has failed. */
  int (*open)(struct xti_queue *queue);
  void (*close)(struct xti_queue *queue);

  /* Gives NULL after a failure, and if there is no room, which it does not record. */
  void *(*allocate)(enum xti_memory_kind kind, int64_t size);
  void (*release)(enum xti_memory_kind kind, void *memory);

  /* The first two only queue their work. */
  int (*copy)(const struct xti_queue *queue, enum xti_copy_direction direction, void *to,
              const void *from, int64_t size);
  int (*launch)(const struct xti_queue *queue, bool computes, int64_t blocks,
                struct xti_launch *launch);
  int (*finish)(const struct xti_queue *queue);
};

struct xti_driver {
  const char *vendor;
  const char *file_name;      /* of its shared library, up to the version */
  const char *mpi_queries[2]; /* functions by which an MPI says that it takes this GPU's memory */

  /* Finds the driver's functions. Gives false, and records nothing, if it cannot even `locate`. */
  bool (*load)(void *library);
  /* Gives false for the host's memory, pinned or not, and where the driver is not running. */
  bool (*locate)(const void *address, struct xti_location *location);
  /* Settles the `context` in which to work on memory that has been located. May be NULL. */
  int (*choose_context)(struct xti_location *location);
  /* Waits for the work on `*stream`, or for all of the location's if `stream` is NULL. */
  int (*wait)(const struct xti_location *location, void *const *stream);

  const struct xti_kernel_driver *kernels; /* NULL if only MPI can reach the memory */
};

extern const struct xti_driver xti_cuda_driver, xti_hip_driver;

/* For `load`: sets a pointer to a function, and says whether the library has one of that name. */
bool xti_find_function(void *library, const char *name, void *pointer_address);

#endif
