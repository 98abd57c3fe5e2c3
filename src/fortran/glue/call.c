/* The helpers of call.h. An array is copied only if it is strided or of another integer kind. */
#include "fortran/glue/call.h"

#include <stdarg.h>
#include <string.h>

/* Memory of one call, and what is left to do with it when that ends. */
struct scratch {
  struct scratch *next;
  void (*finish)(struct call *call, void *data);
  max_align_t data[];
};

void xtf_at_end(void *data, void (*finish)(struct call *call, void *data)) {
  ((struct scratch *)((char *)data - offsetof(struct scratch, data)))->finish = finish;
}

void *xtf_alloc(struct call *call, size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) xtf_fail(call, XT_ERR_MEMORY, "could not allocate %zu bytes", bytes);
  return memory;
}

void *xtf_scratch(struct call *call, int64_t count, size_t size) {
  if (count < 0) return NULL;
  struct scratch *scratch = xtf_alloc(call, sizeof *scratch + (size_t)count * size);
  if (!scratch) return NULL;
  scratch->next = call->scratch;
  scratch->finish = NULL;
  call->scratch = scratch;
  return scratch->data;
}

void xtf_end(struct call *call) {
  for (struct scratch *scratch = call->scratch; scratch; scratch = scratch->next)
    if (scratch->finish) scratch->finish(call, scratch->data);
  for (struct scratch *next; call->scratch; call->scratch = next) {
    next = call->scratch->next;
    free(call->scratch);
  }
  xt_call_end(call->token);
}

void xtf_fail(struct call *call, int status, const char *format, ...) {
  char cause[300];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  call->failed = true;
  xt_raise_error(NULL, status, cause);
}

static int64_t load(const void *place, size_t size) {
  switch (size) {
  case sizeof(int8_t): return *(const int8_t *)place;
  case sizeof(int16_t): return *(const int16_t *)place;
  case sizeof(int32_t): return *(const int32_t *)place;
  default: return *(const int64_t *)place;
  }
}

static void store(void *place, size_t size, int64_t value) {
  switch (size) {
  case sizeof(int8_t): *(int8_t *)place = (int8_t)value; break;
  case sizeof(int16_t): *(int16_t *)place = (int16_t)value; break;
  case sizeof(int32_t): *(int32_t *)place = (int32_t)value; break;
  default: *(int64_t *)place = value;
  }
}

/* The first `count` elements of an array, in one piece. A `size` other than the array's own means
 * integers of another kind. */
struct copy {
  Array array;
  const char *name;
  int64_t count;
  size_t size;
  char *items;
};

enum direction { FROM_ARRAY, TO_ARRAY };

/* Gives false if an integer did not fit, and then the first such in `*misfit`. */
static bool transfer(const struct copy *copy, enum direction direction, int64_t *misfit) {
  Array array = copy->array;
  const bool in = direction == FROM_ARRAY;
  const size_t from_size = in ? xtf_element_size(array) : copy->size;
  const size_t to_size = in ? copy->size : xtf_element_size(array);
  int64_t index[XT_SHAPE_MAX_DIMS] = {0};
  int64_t offset = 0;
  bool fits = true;
  for (int64_t i = 0; i < copy->count; i++) {
    char *element = (char *)array->address + offset, *item = copy->items + (size_t)i * copy->size;
    char *from = in ? element : item, *to = in ? item : element;
    if (from_size == to_size) {
      memcpy(to, from, to_size);
    } else {
      const int64_t value = load(from, from_size);
      store(to, to_size, value);
      if (fits && load(to, to_size) != value) {
        fits = false;
        *misfit = value;
      }
    }
    for (int d = 0; d < array->rank; d++) {
      offset += array->shape.dims[d].stride;
      if (++index[d] != array->shape.dims[d].extent) break;
      offset -= index[d] * array->shape.dims[d].stride;
      index[d] = 0;
    }
  }
  return fits;
}

static void write_back(struct call *call, void *data) {
  const struct copy *copy = data;
  int64_t misfit;
  if (!transfer(copy, TO_ARRAY, &misfit))
    xtf_fail(call, XT_ERR_RANGE, "passed %zu-bit integers for %s, which cannot hold %" PRId64,
             8 * xtf_element_size(copy->array), copy->name, misfit);
}

static void *in_one_piece(struct call *call, struct copy wanted, enum access access) {
  static max_align_t nothing; /* an empty array has no address, but NULL would mean "absent" */
  if (!wanted.array->address) return &nothing;
  if (wanted.count <= 0 ||
      (wanted.size == xtf_element_size(wanted.array) && xtf_is_contiguous(wanted.array)))
    return wanted.array->address;
  if (xt_check_host_array(wanted.array->address, wanted.name)) {
    call->failed = true;
    return NULL;
  }
  struct copy *copy = xtf_scratch(call, 1, sizeof *copy);
  wanted.items = xtf_scratch(call, wanted.count, wanted.size);
  if (!copy || !wanted.items) return NULL;
  *copy = wanted;
  /* Results are copied in too, since a function may leave some of them as they are. */
  int64_t misfit;
  if (!transfer(copy, FROM_ARRAY, &misfit) && access == READ) {
    xtf_fail(call, XT_ERR_RANGE, "passed %" PRId64 " in %s, which overflows a default integer",
             misfit, copy->name);
    return NULL;
  }
  if (access == WRITE) xtf_at_end(copy, write_back);
  return copy->items;
}

static bool has_enough(struct call *call, Array array, int64_t needed, const char *name) {
  if (!array || needed < 0) return false;
  const int64_t size = xtf_size(array);
  if (size < 0 || size >= needed) return true;
  xtf_fail(call, XT_ERR_ARGUMENT, "passed %" PRId64 " elements for %s, which needs %" PRId64, size,
           name, needed);
  return false;
}

void *xtf_data(struct call *call, Array array, int64_t needed, enum access access,
               const char *name) {
  if (!has_enough(call, array, needed, name)) return NULL;
  return in_one_piece(
      call, (struct copy){array, name, xtf_size(array), xtf_element_size(array), NULL}, access);
}

void *xtf_integers(struct call *call, Array array, int64_t needed, size_t size, enum access access,
                   const char *name) {
  if (!has_enough(call, array, needed, name)) return NULL;
  return in_one_piece(call, (struct copy){array, name, needed, size, NULL}, access);
}

int64_t xtf_integer(Array scalar) {
  return scalar ? load(scalar->address, xtf_element_size(scalar)) : 0;
}

int xtf_count(struct call *call, Array array, Array count, const char *name) {
  const int64_t value = count ? xtf_integer(count) : xtf_size(array);
  if (value >= 0 && value <= INT_MAX) return (int)value;
  if (!count && value < 0)
    xtf_fail(call, XT_ERR_ARGUMENT,
             "passed no count for %s, which is assumed-size or has bounds like 3:1", name);
  else
    xtf_fail(call, value < 0 ? XT_ERR_ARGUMENT : XT_ERR_RANGE,
             "passed a count of %" PRId64 " for %s, which is outside 0 to %d", value, name,
             INT_MAX);
  return -1;
}

void xtf_match(struct call *call, Array a, Array b, const char *a_name, const char *b_name) {
  if (b && (a->type != b->type || xtf_element_size(a) != xtf_element_size(b)))
    xtf_fail(call, XT_ERR_ARGUMENT, "passed different types for %s and %s", a_name, b_name);
}

const char *xtf_string(struct call *call, Array string) {
  if (!string) return NULL;
  const char *text = string->address;
  size_t length = xtf_element_size(string);
  while (length > 0 && text[length - 1] == ' ') length--;
  char *copy = xtf_scratch(call, (int64_t)length + 1, 1);
  if (!copy) return NULL;
  if (length > 0) memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

/* Fortran calls this once it has tried to allocate the vector. */
void xtf_deliver(struct xtf_result *result, int element_size) {
  if (result->room) memcpy(result->room, result->items, (size_t)(result->count * element_size));
  free(result->items);
  if (result->status) xt_raise_error("allocate", XT_ERR_MEMORY, "could not allocate a result");
}

struct output {
  const int *unit;
  FILE *stream;
  char *text;
  size_t length;
};

void xtf_write_line(const int *unit, const char *line, size_t length); /* in support.f90 */

static void write_lines(struct call *call, void *data) {
  struct output *output = data;
  if (fclose(output->stream)) {
    xtf_fail(call, XT_ERR_MEMORY, "could not allocate the text to print");
    output->length = 0;
  }
  for (size_t start = 0, length; start < output->length; start += length + 1) {
    length = strcspn(output->text + start, "\n");
    xtf_write_line(output->unit, output->text + start, length);
  }
  free(output->text);
}

FILE *xtf_stream(struct call *call, const int *unit) {
  struct output *output = xtf_scratch(call, 1, sizeof *output);
  if (!output) return NULL;
  *output = (struct output){.unit = unit};
  output->stream = open_memstream(&output->text, &output->length);
  if (output->stream)
    xtf_at_end(output, write_lines);
  else
    xtf_fail(call, XT_ERR_MEMORY, "could not allocate the text to print");
  return output->stream;
}
