/* Reads netCDF files from memory. Each function records its failure in the file's scanner. */
#ifndef TOOLS_NETCDF_FILE_H
#define TOOLS_NETCDF_FILE_H

#include "scanner.h"

struct netcdf_file {
  struct scanner *scanner;
  bool is_open;
  int id, group; /* variables are looked for in the group, which starts as the root */
  char *bytes;
  size_t size, padding;
};

struct netcdf_variable {
  const char *name;
  int id;
  int64_t shape[2]; /* the second is 1 for a variable of one dimension */
};

/* Reads all that is left of the scanner's stream. Close the file even after a failure. */
bool netcdf_open(struct scanner *scanner, struct netcdf_file *file);
void netcdf_close(struct netcdf_file *file);

bool netcdf_has(const struct netcdf_file *file, const char *variable);
/* Moves to the first group, at any depth, that has the variable. */
bool netcdf_enter_group_with(struct netcdf_file *file, const char *variable);
/* The group's path, or nothing for the root. Fails if that does not fit. */
bool netcdf_get_group(struct netcdf_file *file, char *path, size_t size);

/* Fails unless the variable exists, has up to `max_dims` dimensions and is all there. */
bool netcdf_find(struct netcdf_file *file, const char *name, int max_dims,
                 struct netcdf_variable *variable);

/* The first `columns` values of `rows` rows, which the caller frees, or NULL after a failure. */
double *netcdf_read(struct netcdf_file *file, const struct netcdf_variable *variable,
                    int64_t first_row, int64_t rows, int64_t columns);

/* Fails unless value `at` of the variable is a whole number from `low` to `high`. */
bool netcdf_check_integer(struct netcdf_file *file, const char *variable, int64_t at, double value,
                          int64_t low, int64_t high);

/* The length of a dimension, or 0 if there is none. */
int64_t netcdf_dimension(const struct netcdf_file *file, const char *name);

/* Whether an attribute of the group has this text, in either case. */
bool netcdf_attribute_is(const struct netcdf_file *file, const char *name, const char *text);

#endif
