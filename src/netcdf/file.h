/* An open weights file. This folder is a library of its own, which uses only the public interface.
 * Its functions give false after they have raised an error that names the file. */
#ifndef XTI_NETCDF_FILE_H
#define XTI_NETCDF_FILE_H

#include <crosstide/core.h>
#include <stdbool.h>

struct xti_file {
  const char *path;
  bool is_open;
  int root, group; /* netCDF's ids */
};

/* A variable with a row for each link: a vector, or a matrix. */
struct xti_variable {
  const char *name;
  int id;
  size_t rows, columns;
  bool refuses_fill; /* netCDF's mark for a double that was never written */
};

/* Raises an error, whose text follows "cannot read PATH: ". */
bool xti_file_fail(const struct xti_file *file, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `group` may be NULL. Always follow with xti_file_close. */
bool xti_file_open(struct xti_file *file, const char *group);
void xti_file_close(const struct xti_file *file);

bool xti_file_has(const struct xti_file *file, const char *variable);
bool xti_file_find(const struct xti_file *file, const char *name, size_t max_columns,
                   struct xti_variable *variable);

/* These two give 0 or "" for one that the file lacks. */
size_t xti_file_dimension(const struct xti_file *file, const char *name);
void xti_file_attribute(const struct xti_file *file, const char *name, char *text, size_t capacity);

/* Read `count` whole rows from row `first`. */
bool xti_file_integers(const struct xti_file *file, const struct xti_variable *variable,
                       size_t first, size_t count, long long *values);
bool xti_file_doubles(const struct xti_file *file, const struct xti_variable *variable,
                      size_t first, size_t count, double *values);

#endif
