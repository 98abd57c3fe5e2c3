/* Lists made from other lists. A collection is stored as stripes or as a vector, whichever is
 * smaller. A modified list is expanded to a vector, unless no modifier can touch it. */
#include "base/alloc.h"
#include "base/arith.h"
#include "index/finder.h"
#include "index/stripes.h"

enum { CHUNK = 1024, INDICES_PER_STRIPE = sizeof(struct Xt_stripe) / sizeof(Xt_int) };

static Xt_idxlist join_as_vector(const Xt_idxlist *members, int num_members, int count) {
  Xt_int *indices = xti_alloc(count, sizeof *indices);
  if (!indices) return NULL;
  for (int i = 0, done = 0; i < num_members; done += members[i++]->list->count)
    xti_list_expand(members[i]->list, indices + done);
  return xti_vector_adopt(indices, count);
}

static Xt_idxlist join_as_stripes(const Xt_idxlist *members, int num_members) {
  struct xti_stripes stripes = {0};
  int status = 0;
  for (int i = 0; i < num_members && !status; i++)
    status = xti_stripes_add_list(&stripes, members[i]->list);
  return xti_stripes_finish(&stripes, status);
}

Xt_idxlist xt_idxlist_collection_new(Xt_idxlist *idxlists, int num_idxlists) {
  XTI_API;
  if (xti_check_running() || xti_check_array(idxlists, num_idxlists, "the lists")) return NULL;
  int64_t count = 0, num_stripes = 0;
  for (int i = 0; i < num_idxlists; i++) {
    if (!idxlists[i]) {
      xti_record(XT_ERR_ARGUMENT, "passed NULL for list %d", i);
      return NULL;
    }
    const struct xti_list *list = idxlists[i]->list;
    count += list->count;
    num_stripes += list->kind == XTI_VECTOR ? xti_ceil_div(list->count, 2) : list->num_rows;
  }
  if (xti_check_length(count)) return NULL;
  for (int i = 0; i < num_idxlists; i++)
    if (idxlists[i]->list->count == count) return xt_idxlist_copy(idxlists[i]);
  if (num_stripes * INDICES_PER_STRIPE < count) return join_as_stripes(idxlists, num_idxlists);
  return join_as_vector(idxlists, num_idxlists, (int)count);
}

static int check_modifier(const struct Xt_modifier *modifier, int number) {
  if (!modifier->extract || !modifier->subst)
    return xti_fail(XT_ERR_ARGUMENT, "passed NULL for %s in modifier %d",
                    modifier->extract ? "subst" : "extract", number);
  int extracted = modifier->extract->list->count, substitutes = modifier->subst->list->count;
  if (substitutes >= extracted) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed modifier %d with %d indices to replace, but only %d in subst", number,
                  extracted, substitutes);
}

static int modify(const struct Xt_modifier *modifier, Xt_int *indices, int count, int *states) {
  struct xti_finder finder;
  if (xti_finder_open(&finder, modifier->extract->list, count)) return XT_ERR_MEMORY;
  for (int64_t done = 0; done < count; done += CHUNK) {
    int positions[CHUNK], length = (int)xti_min(CHUNK, count - done);
    Xt_int substitutes[CHUNK];
    if (xti_find_all(&finder, indices + done, length, positions) == length) continue;
    xt_idxlist_get_indices_at_positions(modifier->subst, positions, length, substitutes, 0);
    for (int i = 0; i < length; i++) {
      if (positions[i] < 0) continue;
      indices[done + i] = substitutes[i];
      if (states) states[done + i] |= modifier->mask;
    }
  }
  return 0;
}

Xt_idxlist xt_idxmod_new(Xt_idxlist patch_idxlist, struct Xt_modifier *modifier, int modifier_num,
                         int *mstate) {
  XTI_API;
  if (xti_check_running() || xti_check_list(patch_idxlist) ||
      xti_check_array(modifier, modifier_num, "the modifiers") ||
      xti_check_on_host(mstate, "mstate"))
    return NULL;
  const struct xti_list *patch = patch_idxlist->list;
  bool touched = false;
  for (int i = 0; i < modifier_num; i++) {
    if (check_modifier(&modifier[i], i)) return NULL;
    const struct xti_list *extract = modifier[i].extract->list;
    touched |= xti_max(extract->min, patch->min) <= xti_min(extract->max, patch->max);
  }
  if (!touched) return xt_idxlist_copy(patch_idxlist);
  Xt_int *indices = xti_alloc(patch->count, sizeof *indices);
  if (!indices) return NULL;
  xti_list_expand(patch, indices);
  for (int i = 0; i < modifier_num; i++)
    if (modify(&modifier[i], indices, patch->count, mstate)) {
      free(indices);
      return NULL;
    }
  return xti_vector_adopt(indices, patch->count);
}
