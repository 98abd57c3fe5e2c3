/* Names are found in the C library's balanced tree (tsearch). Their order is kept in an array,
 * where a removed name leaves an empty slot until half of all slots are empty. A Fenwick tree
 * counts the full slots, so that the n-th name is found without a scan. */
#include "registry/names.h"

#include <search.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"

/* Slots are numbered from 1, as a Fenwick tree needs; slot 0 is unused. */
struct xti_name_slot {
  struct xti_named_decomp *named; /* NULL once it is removed */
  int64_t num_full;               /* for slot i: among the lowest_bit(i) slots that end with it */
};

static int64_t lowest_bit(int64_t value) { return value & -value; }

/* An xti_named_decomp starts with its name, so either may be passed. */
static int by_name(const void *left, const void *right) { return strcmp(left, right); }

int xti_check_name(const char *name) {
  if (xti_check_pointer(name, "a name")) return xti_status();
  if (*name && strnlen(name, XTI_REGISTRY_NAME_SIZE) < XTI_REGISTRY_NAME_SIZE) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed the name \"%.80s\", which needs 1 to %d characters",
                  name, XTI_REGISTRY_NAME_SIZE - 1);
}

static void append_slot(struct xti_names *names, struct xti_named_decomp *named) {
  const int64_t slot = ++names->num_slots;
  int64_t num_full = 1;
  for (int64_t bit = 1; bit < lowest_bit(slot); bit *= 2)
    num_full += names->slots[slot - bit].num_full;
  names->slots[slot] = (struct xti_name_slot){named, num_full};
  named->slot = slot;
}

struct xti_named_decomp *xti_names_add(struct xti_names *names, const char *name) {
  if (xti_reserve(&names->slots, &names->capacity, names->num_slots + 2, sizeof *names->slots))
    return NULL;
  struct xti_named_decomp *named = xti_alloc_zeroed(1, sizeof *named);
  if (!named) return NULL;
  snprintf(named->name, sizeof named->name, "%s", name);
  if (!tsearch(named, &names->by_name, by_name)) {
    xti_record(XT_ERR_MEMORY, "has no memory for the name \"%s\"", name);
    free(named);
    return NULL;
  }
  append_slot(names, named);
  names->count++;
  return named;
}

static void drop_empty_slots(struct xti_names *names) {
  const int64_t last = names->num_slots;
  names->num_slots = 0;
  for (int64_t slot = 1; slot <= last; slot++)
    if (names->slots[slot].named) append_slot(names, names->slots[slot].named);
}

void xti_names_remove(struct xti_names *names, struct xti_named_decomp *named) {
  tdelete(named, &names->by_name, by_name);
  names->slots[named->slot].named = NULL;
  for (int64_t slot = named->slot; slot <= names->num_slots; slot += lowest_bit(slot))
    names->slots[slot].num_full--;
  names->count--;
  if (names->count <= names->num_slots / 2) drop_empty_slots(names);
  xt_decomp_delete(named->decomp);
  xt_layout_delete(named->layout);
  free(named);
}

void xti_names_clear(struct xti_names *names) {
  while (names->count > 0) xti_names_remove(names, xti_names_at(names, 0));
  free(names->slots);
  *names = (struct xti_names){0};
}

struct xti_named_decomp *xti_names_find(const struct xti_names *names, const char *name) {
  struct xti_named_decomp *const *node = tfind(name, &names->by_name, by_name);
  return node ? *node : NULL;
}

struct xti_named_decomp *xti_names_require(const struct xti_names *names, const char *name) {
  if (xti_check_name(name)) return NULL;
  struct xti_named_decomp *named = xti_names_find(names, name);
  if (!named) xti_record(XT_ERR_NOT_FOUND, "asked for \"%s\", which is not registered", name);
  return named;
}

struct xti_named_decomp *xti_names_at(const struct xti_names *names, int number) {
  /* Skips as many slots as hold no more than `number` names. */
  int64_t skipped = 0, remaining = number;
  for (int64_t bit = INT64_C(1) << 32; bit > 0; bit /= 2)
    if (skipped + bit <= names->num_slots && names->slots[skipped + bit].num_full <= remaining) {
      skipped += bit;
      remaining -= names->slots[skipped].num_full;
    }
  return names->slots[skipped + 1].named;
}

const struct xti_named_decomp *xti_names_require_layout(const struct xti_names *names,
                                                        const char *name) {
  const struct xti_named_decomp *named = xti_names_require(names, name);
  if (!named || named->has_layout) return named;
  xti_record(XT_ERR_ARGUMENT, "asked for \"%s\", which has no layout; see xt_registry_add_layout",
             name);
  return NULL;
}
