/* The last stage of an exchange, for values that cannot go straight into the destination arrays:
 * those with a weight and, under an operator, elements that a transport's chunks would cut in two.
 * They arrive in a staging buffer, one for the whole exchange, and are applied from there.
 * So are the operands of a remap, whose products follow the last message.
 *
 * The caller keeps the buffer's address after those of the destination arrays, in
 * `bases[num_arrays]`, and applies the staged messages in ascending order. */
#ifndef XTI_PLAN_WEIGH_H
#define XTI_PLAN_WEIGH_H

#include "plan/message.h"
#include "plan/product.h"

/* Where the incoming messages of an exchange are staged, and which segments form sums. */
struct xti_weighing;

/* The one kind of number that a pattern's element is made of. Fails, and gives XTI_NO_NUMBER, if
 * there is none that can take a weight. */
enum xti_number xti_weighable_number(const struct xti_pattern *pattern);

static inline bool xti_needs_staging(const struct xti_message *message, Xt_op op) {
  return message->has_weights || (op && !message->combines_in_chunks);
}

/* Takes all incoming messages, measured, and the products; they must outlive the result. Gives NULL
 * if no call can need staging, and after a failure. */
struct xti_weighing *xti_weighing_new(struct xti_message *const *messages, int count,
                                      int num_arrays, struct xti_product *products,
                                      int num_products);
void xti_weighing_free(struct xti_weighing *weighing);

/* The bytes of staging buffer that a call needs. `op` is NULL if the call stores. */
int64_t xti_weighing_buffer_size(const struct xti_weighing *weighing, Xt_op op);

/* Where the transport must store message `index`, which needs staging. */
struct xti_view xti_weighing_view(struct xti_weighing *weighing, int index, char *const *bases,
                                  Xt_op op);

/* Applies message `index`, once it and all before it are complete. A sum is applied with the last
 * of its terms; unless `earlier_arrived`, a term may be missing, and sums are left out. */
int xti_weighing_apply(const struct xti_weighing *weighing, int index, char *const *bases, Xt_op op,
                       bool earlier_arrived);

/* Runs the products, once all messages have been applied. */
int xti_weighing_multiply(const struct xti_weighing *weighing, char *const *bases, Xt_op op);

#endif
