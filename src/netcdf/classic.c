/* Walks the header of a CDF-1, CDF-2 or CDF-5 file, as netCDF's file format specification describes
 * it. The library's interface does not tell where a variable begins, and writers may leave gaps. */
#include "netcdf/classic.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct header {
  FILE *file;
  uint64_t size, position;
  int count_bytes, offset_bytes;
  bool is_short; /* something lies beyond the end; all numbers then read as 0 */
  uint64_t num_dims, *dims;
};

static uint64_t times(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static uint64_t plus(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }
static uint64_t padded(uint64_t bytes) { return plus(bytes, -bytes & 3); }

static uint64_t read_number(struct header *header, int bytes) {
  uint64_t number = 0;
  for (int i = 0; i < bytes && !header->is_short; i++, header->position++) {
    const int byte = getc(header->file);
    header->is_short = byte == EOF;
    number = number << 8 | (uint8_t)byte;
  }
  return header->is_short ? 0 : number;
}

static uint64_t read_count(struct header *header) {
  return read_number(header, header->count_bytes);
}

static void skip(struct header *header, uint64_t bytes) {
  header->position = plus(header->position, padded(bytes));
  if (header->position > header->size || fseeko(header->file, (off_t)header->position, SEEK_SET))
    header->is_short = true;
}

/* Each entry of a list takes at least eight bytes, which bounds a count by the file's size. */
static uint64_t read_list_length(struct header *header) {
  read_number(header, 4);
  const uint64_t length = read_count(header);
  header->is_short |= length > header->size / 8;
  return header->is_short ? 0 : length;
}

static uint64_t read_type_size(struct header *header) {
  static const uint8_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
  const uint64_t type = read_number(header, 4);
  return type < sizeof sizes ? sizes[type] : 0;
}

static void skip_attributes(struct header *header) {
  for (uint64_t left = read_list_length(header); left > 0 && !header->is_short; left--) {
    skip(header, read_count(header));
    const uint64_t size = read_type_size(header);
    skip(header, times(size, read_count(header)));
  }
}

/* The bytes of a variable, or of one record of it. The record dimension has a length of 0. */
static uint64_t read_variable(struct header *header, bool *has_records, uint64_t *begin) {
  uint64_t elements = 1;
  *has_records = false;
  skip(header, read_count(header));
  for (uint64_t left = read_count(header); left > 0 && !header->is_short; left--) {
    const uint64_t dim = read_count(header);
    if (dim >= header->num_dims) continue;
    *has_records |= header->dims[dim] == 0;
    if (header->dims[dim] > 0) elements = times(elements, header->dims[dim]);
  }
  skip_attributes(header);
  const uint64_t bytes = times(elements, read_type_size(header));
  read_count(header);
  *begin = read_number(header, header->offset_bytes);
  return bytes;
}

static bool variables_are_cut_off(struct header *header, uint64_t num_records) {
  uint64_t ends[2] = {0, 0}; /* of the fixed variables, and of the first record */
  uint64_t record_size = 0;
  int64_t num_in_record = 0;
  for (uint64_t left = read_list_length(header); left > 0 && !header->is_short; left--) {
    bool has_records;
    uint64_t begin;
    const uint64_t bytes = read_variable(header, &has_records, &begin);
    if (plus(begin, bytes) > ends[has_records]) ends[has_records] = plus(begin, bytes);
    /* A record of only one variable has no padding. */
    if (has_records)
      record_size = num_in_record++ ? plus(padded(record_size), padded(bytes)) : bytes;
  }
  return header->is_short || ends[0] > header->size ||
         (num_records > 0 && plus(ends[1], times(num_records - 1, record_size)) > header->size);
}

static bool is_cut_off(struct header *header) {
  enum { MAGIC = 'C' << 16 | 'D' << 8 | 'F' };
  if (read_number(header, 3) != MAGIC) return false;
  const uint64_t version = read_number(header, 1);
  header->count_bytes = version == 5 ? 8 : 4;
  header->offset_bytes = version == 1 ? 4 : 8;
  const uint64_t num_records = read_count(header);
  header->num_dims = read_list_length(header);
  header->dims = calloc(header->num_dims + 1, sizeof *header->dims);
  if (!header->dims) return true;
  for (uint64_t d = 0; d < header->num_dims && !header->is_short; d++) {
    skip(header, read_count(header));
    header->dims[d] = read_count(header);
  }
  skip_attributes(header);
  return variables_are_cut_off(header, num_records);
}

bool xti_classic_is_cut_off(const char *path) {
  struct header header = {.file = fopen(path, "rb")};
  if (!header.file) return false;
  struct stat status;
  if (fstat(fileno(header.file), &status) == 0) header.size = (uint64_t)status.st_size;
  const bool result = is_cut_off(&header);
  free(header.dims);
  fclose(header.file);
  return result;
}
