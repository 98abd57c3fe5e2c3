/* All calls to the netCDF library. */
#include "netcdf/file.h"

#include <netcdf.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "netcdf/classic.h"

enum { TEXT_SIZE = 900 };

bool xti_file_fail(const struct xti_file *file, int status, const char *format, ...) {
  char cause[TEXT_SIZE];
  const int length = snprintf(cause, sizeof cause, "cannot read %.500s: ", file->path);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause + length, sizeof cause - (size_t)length, format, arguments);
  va_end(arguments);
  xt_raise_error("xt_weights_read", status, cause);
  return false;
}

bool xti_file_open(struct xti_file *file, const char *group) {
  if (xti_classic_is_cut_off(file->path))
    return xti_file_fail(file, XT_ERR_ARGUMENT, "it is cut off; its header describes more");
  /* netCDF would take a name that is no file for a URL. */
  if (access(file->path, F_OK) != 0)
    return xti_file_fail(file, XT_ERR_NOT_FOUND, "there is no such file");
  const int status = nc_open(file->path, NC_NOWRITE, &file->root);
  if (status)
    return xti_file_fail(file, XT_ERR_ARGUMENT, "%s%s", nc_strerror(status),
                         status == NC_EHDFERR ? "; it may be cut off" : "");
  file->is_open = true;
  file->group = file->root;
  if (!group || !group[strspn(group, "/")] ||
      !nc_inq_grp_full_ncid(file->root, group, &file->group))
    return true;
  return xti_file_fail(file, XT_ERR_NOT_FOUND, "it has no group %s", group);
}

void xti_file_close(const struct xti_file *file) {
  if (file->is_open) nc_close(file->root);
}

bool xti_file_has(const struct xti_file *file, const char *variable) {
  int id;
  return nc_inq_varid(file->group, variable, &id) == NC_NOERR;
}

static bool check(const struct xti_file *file, const char *variable, int status) {
  return !status ||
         xti_file_fail(file, XT_ERR_ARGUMENT, "variable %s: %s", variable, nc_strerror(status));
}

bool xti_file_find(const struct xti_file *file, const char *name, size_t max_columns,
                   struct xti_variable *variable) {
  *variable = (struct xti_variable){.name = name, .columns = 1};
  if (nc_inq_varid(file->group, name, &variable->id))
    return xti_file_fail(file, XT_ERR_NOT_FOUND, "it has no variable %s", name);
  int ndims;
  int dims[2];
  if (!check(file, name, nc_inq_varndims(file->group, variable->id, &ndims))) return false;
  if (ndims < 1 || ndims > 2)
    return xti_file_fail(file, XT_ERR_ARGUMENT, "variable %s has %d dimensions", name, ndims);
  if (!check(file, name, nc_inq_vardimid(file->group, variable->id, dims)) ||
      !check(file, name, nc_inq_dimlen(file->group, dims[0], &variable->rows)) ||
      (ndims == 2 && !check(file, name, nc_inq_dimlen(file->group, dims[1], &variable->columns))))
    return false;
  if (variable->columns >= 1 && variable->columns <= max_columns) return true;
  return xti_file_fail(file, XT_ERR_RANGE, "variable %s has %zu values a link, and not 1 to %zu",
                       name, variable->columns, max_columns);
}

size_t xti_file_dimension(const struct xti_file *file, const char *name) {
  int id;
  size_t length;
  return nc_inq_dimid(file->group, name, &id) || nc_inq_dimlen(file->group, id, &length) ? 0
                                                                                         : length;
}

static bool read_attribute(int group, const char *name, char *text, size_t capacity) {
  nc_type type;
  size_t length;
  char *string;
  if (nc_inq_att(group, NC_GLOBAL, name, &type, &length)) return false;
  if (type == NC_CHAR && length < capacity && !nc_get_att_text(group, NC_GLOBAL, name, text)) {
    text[length] = '\0';
  } else if (type == NC_STRING && length == 1 &&
             !nc_get_att_string(group, NC_GLOBAL, name, &string)) {
    snprintf(text, capacity, "%s", string ? string : "");
    nc_free_string(1, &string);
  }
  return true;
}

void xti_file_attribute(const struct xti_file *file, const char *name, char *text,
                        size_t capacity) {
  text[0] = '\0';
  if (!read_attribute(file->group, name, text, capacity))
    read_attribute(file->root, name, text, capacity);
}

bool xti_file_integers(const struct xti_file *file, const struct xti_variable *variable,
                       size_t first, size_t count, long long *values) {
  return check(file, variable->name,
               nc_get_vara_longlong(file->group, variable->id, (size_t[]){first, 0},
                                    (size_t[]){count, variable->columns}, values));
}

/* Comparing a signalling NaN as a number would trap. */
static uint64_t bits_of(const double *value) {
  uint64_t bits;
  memcpy(&bits, value, sizeof bits);
  return bits;
}

bool xti_file_doubles(const struct xti_file *file, const struct xti_variable *variable,
                      size_t first, size_t count, double *values) {
  static const double unwritten = NC_FILL_DOUBLE;
  if (!check(file, variable->name,
             nc_get_vara_double(file->group, variable->id, (size_t[]){first, 0},
                                (size_t[]){count, variable->columns}, values)))
    return false;
  for (size_t i = 0; variable->refuses_fill && i < count * variable->columns; i++)
    if (bits_of(&values[i]) == bits_of(&unwritten))
      return xti_file_fail(file, XT_ERR_ARGUMENT, "variable %s was never written for link %zu",
                           variable->name, first + i / variable->columns + 1);
  return true;
}
