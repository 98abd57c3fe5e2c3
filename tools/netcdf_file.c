/* The only file of the tool that calls netCDF.
 *
 * netCDF reads a classic file that is cut off as if it went on with zeros. So the file is put in
 * memory with padding after it: a value that changes with the padding is not in the file. */
#include "netcdf_file.h"

#include <math.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PADDING = 1 << 16, MAX_TEXT = 64 };

bool netcdf_check_integer(struct netcdf_file *file, const char *variable, int64_t at, double value,
                          int64_t low, int64_t high) {
  if (value >= (double)low && value <= (double)high && value == floor(value)) return true;
  return scanner_fail(file->scanner, 0,
                      "value %" PRId64 " of %s is %.15g, which is no whole number from %" PRId64
                      " to %" PRId64,
                      at + 1, variable, value, low, high);
}

bool netcdf_open(struct scanner *scanner, struct netcdf_file *file) {
  *file = (struct netcdf_file){.scanner = scanner};
  const bool is_classic = scanner->head[0] == 'C';
  file->padding = is_classic ? PADDING : 0;
  file->bytes = scanner_read_all(scanner, file->padding, &file->size);
  if (!file->bytes) return false;
  const int status =
      nc_open_mem("memory", NC_NOWRITE, file->size + file->padding, file->bytes, &file->id);
  file->group = file->id;
  file->is_open = status == NC_NOERR;
  int num_variables = 0;
  if (file->is_open) nc_inq_nvars(file->id, &num_variables);
  if (file->is_open && (num_variables > 0 || !is_classic)) return true;
  return scanner_fail(scanner, 0, "is %s that is cut off or damaged (%s)", scanner->format->name,
                      file->is_open ? "it has no variables" : nc_strerror(status));
}

void netcdf_close(struct netcdf_file *file) {
  if (file->is_open) nc_close(file->id);
  free(file->bytes);
  *file = (struct netcdf_file){0};
}

bool netcdf_has(const struct netcdf_file *file, const char *variable) {
  int id;
  return nc_inq_varid(file->group, variable, &id) == NC_NOERR;
}

bool netcdf_enter_group_with(struct netcdf_file *file, const char *variable) {
  if (netcdf_has(file, variable)) return true;
  const int parent = file->group;
  int count = 0;
  nc_inq_grps(parent, &count, NULL);
  int *groups = allocate_zeroed(count, sizeof *groups);
  nc_inq_grps(parent, NULL, groups);
  bool found = false;
  for (int i = 0; i < count && !found; i++) {
    file->group = groups[i];
    found = netcdf_enter_group_with(file, variable);
  }
  free(groups);
  if (!found) file->group = parent;
  return found;
}

bool netcdf_get_group(struct netcdf_file *file, char *path, size_t size) {
  size_t length = 0;
  *path = '\0';
  if (file->group == file->id) return true;
  nc_inq_grpname_len(file->group, &length);
  return (length < size && nc_inq_grpname_full(file->group, NULL, path) == NC_NOERR) ||
         scanner_fail(file->scanner, 0, "its group's name has more than %zu bytes", size - 1);
}

static bool is_cut_off(struct netcdf_file *file, const struct netcdf_variable *variable) {
  if (file->padding == 0 || variable->shape[0] == 0 || variable->shape[1] == 0) return false;
  const size_t last[] = {(size_t)variable->shape[0] - 1, (size_t)variable->shape[1] - 1};
  uint64_t values[2] = {0, 0};
  for (int i = 0; i < 2; i++) {
    memset(file->bytes + file->size, i, file->padding);
    if (nc_get_var1(file->group, variable->id, last, &values[i]) != NC_NOERR) return true;
  }
  return values[0] != values[1];
}

bool netcdf_find(struct netcdf_file *file, const char *name, int max_dims,
                 struct netcdf_variable *variable) {
  *variable = (struct netcdf_variable){name, .shape = {1, 1}};
  int num_dims = 0;
  int dims[2];
  if (nc_inq_varid(file->group, name, &variable->id) != NC_NOERR)
    return scanner_fail(file->scanner, 0, "has no variable %s", name);
  nc_inq_varndims(file->group, variable->id, &num_dims);
  if (num_dims > max_dims)
    return scanner_fail(file->scanner, 0, "%s has %d dimensions, where %d are the most", name,
                        num_dims, max_dims);
  nc_inq_vardimid(file->group, variable->id, dims);
  for (int d = 0; d < num_dims; d++) {
    size_t length = 0;
    nc_inq_dimlen(file->group, dims[d], &length);
    variable->shape[d] = length < INT64_MAX ? (int64_t)length : INT64_MAX;
  }
  if (is_cut_off(file, variable))
    return scanner_fail(file->scanner, 0, "is cut off before the end of %s", name);
  if ((double)variable->shape[0] * (double)variable->shape[1] * 2 * sizeof(double) >
      machine_memory())
    return scanner_fail(file->scanner, 0, "%s does not fit in this machine's memory", name);
  return true;
}

double *netcdf_read(struct netcdf_file *file, const struct netcdf_variable *variable,
                    int64_t first_row, int64_t rows, int64_t columns) {
  double *values = allocate_zeroed(rows * columns, sizeof *values);
  if (rows * columns == 0) return values;
  const size_t start[] = {(size_t)first_row, 0};
  const size_t count[] = {(size_t)rows, (size_t)columns};
  const int status = nc_get_vara_double(file->group, variable->id, start, count, values);
  if (status == NC_NOERR) return values;
  scanner_record(file->scanner, 0, "%s cannot be read (%s)", variable->name, nc_strerror(status));
  free(values);
  return NULL;
}

int64_t netcdf_dimension(const struct netcdf_file *file, const char *name) {
  int id;
  size_t length = 0;
  if (nc_inq_dimid(file->group, name, &id) == NC_NOERR) nc_inq_dimlen(file->group, id, &length);
  return length < INT64_MAX ? (int64_t)length : INT64_MAX;
}

bool netcdf_attribute_is(const struct netcdf_file *file, const char *name, const char *text) {
  nc_type type;
  size_t length;
  char value[MAX_TEXT] = "";
  char *string = NULL;
  if (nc_inq_att(file->group, NC_GLOBAL, name, &type, &length) != NC_NOERR) return false;
  if (type == NC_CHAR && length < MAX_TEXT) nc_get_att_text(file->group, NC_GLOBAL, name, value);
  if (type == NC_STRING && length == 1 &&
      nc_get_att_string(file->group, NC_GLOBAL, name, &string) == NC_NOERR) {
    snprintf(value, sizeof value, "%s", string ? string : "");
    nc_free_string(1, &string);
  }
  value[strcspn(value, " ")] = '\0'; /* Fortran pads with spaces */
  return strcasecmp(value, text) == 0;
}
