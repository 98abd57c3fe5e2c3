/* Where a message lies in its arrays, as words that another process of this machine can read. */
#ifndef XTI_PLAN_SERIALIZE_H
#define XTI_PLAN_SERIALIZE_H

#include "plan/message.h"

/* Gives the number of words; with `words` NULL, it only counts them. */
int64_t xti_message_serialize(const struct xti_message *message, int64_t *words);

/* Fills and measures an empty message, in which segment i lies in array i. It is good for copying
 * only, since it has no elements. Clear the message afterwards, also after a failure. */
int xti_message_deserialize(const int64_t *words, struct xti_message *message);

#endif
