/* A message's layout written into the arena, so that a neighbour can copy to or from it. */
#ifndef XTI_SHM_SKETCH_H
#define XTI_SHM_SKETCH_H

#include "plan/message.h"

struct xti_sketch {
  uint64_t serial; /* never reused in its process */
  int64_t num_words;
  int64_t words[];
};

/* The message's sketch, made on first need; NULL if it is too irregular or the arena is full. */
const struct xti_sketch *xti_sketch_of(struct xti_message *message, int reader);

/* Fills an empty message, in which each segment is an array of its own. */
int xti_sketch_read(const struct xti_sketch *sketch, struct xti_message *message);

#endif
