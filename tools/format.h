/* Tells a binary file's format from its first bytes. */
#ifndef TOOLS_FORMAT_H
#define TOOLS_FORMAT_H

#include <stdbool.h>
#include <stddef.h>

enum { HEAD_SIZE = 512 /* bytes that are enough to tell */ };

struct binary_format {
  const char *name, *advice;
  bool is_netcdf;
};

/* NULL for text, and for any format that is not known. */
const struct binary_format *binary_format_of(const char *head, size_t size);

#endif
