/* The sparse exchange, by Bruck's algorithm. In round k a rank forwards, to the rank 2^k above it,
 * all messages whose remaining distance has bit k set. Each has a header, and the data of a small
 * one travels with it. That of a large one goes directly, once all ranks have agreed that there is
 * room for it. This takes log2(ranks) rounds and at most one reduction, whoever sends to whom. */
#include "comm/sparse.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "comm/wait.h"

enum { LARGEST_INLINE = 4096, FIRST_PIECE = 8000, LARGEST_MESSAGE = 1 << 30 };

/* Each round's message starts with this. A rank passes on the news that it has heard, so after the
 * last round all know what any knew before the first. */
struct preamble {
  int words; /* of the message, this one included */
  int news;
};

enum { SOME_FAILED = 1, SOME_GO_DIRECTLY = 2 };

struct header {
  int from, to, label, inline_words;
  int64_t bytes;
};

/* Headers, each followed by its inline data. */
struct batch {
  int64_t *words;
  int64_t count, capacity;
};

enum { WORD = sizeof(int64_t), HEADER_WORDS = sizeof(struct header) / WORD };

void xti_sparse_add(struct xti_sparse_list *list, int rank, int label, const void *data,
                    int64_t bytes) {
  if (xti_reserve(&list->messages, &list->capacity, list->count + 1, sizeof *list->messages))
    return;
  list->messages[list->count++] = (struct xti_sparse_message){rank, label, bytes, data};
}

void *xti_sparse_adopt(struct xti_sparse_list *list, void *block) {
  if (!block) return NULL;
  if (xti_reserve(&list->blocks, &list->block_capacity, list->num_blocks + 1, sizeof(void *))) {
    free(block);
    return NULL;
  }
  return list->blocks[list->num_blocks++] = block;
}

void xti_sparse_clear(struct xti_sparse_list *list) {
  for (int64_t i = 0; i < list->num_blocks; i++) free(list->blocks[i]);
  free(list->blocks);
  free(list->messages);
  *list = (struct xti_sparse_list){0};
}

static bool goes_directly(const struct xti_comm *comm, const struct xti_sparse_message *message) {
  return message->bytes > LARGEST_INLINE && message->rank != comm->rank;
}

static int64_t *extend(struct batch *batch, int64_t words) {
  if (xti_reserve(&batch->words, &batch->capacity, batch->count + words, WORD)) return NULL;
  batch->count += words;
  return batch->words + batch->count - words;
}

static struct header header_at(const int64_t *words) {
  struct header header;
  memcpy(&header, words, sizeof header);
  return header;
}

static void append(const struct xti_comm *comm, const struct xti_sparse_message *message,
                   struct batch *batch) {
  int inline_words = goes_directly(comm, message) ? 0 : (int)xti_ceil_div(message->bytes, WORD);
  struct header header = {comm->rank, message->rank, message->label, inline_words, message->bytes};
  int64_t *words = extend(batch, HEADER_WORDS + inline_words);
  if (!words) return;
  words[HEADER_WORDS + inline_words - 1] = 0;
  memcpy(words, &header, sizeof header);
  if (inline_words) memcpy(words + HEADER_WORDS, message->data, (size_t)message->bytes);
}

/* Moves what this round forwards from `held` to `leaving`, after a word for the preamble. */
static void pick_leaving(const struct xti_comm *comm, int64_t distance, struct batch *held,
                         struct batch *leaving) {
  leaving->count = 0;
  if (xti_status() || xti_reserve(&leaving->words, &leaving->capacity, held->count + 1, WORD))
    return;
  int64_t staying = 0;
  leaving->count = 1;
  for (int64_t at = 0, words; at < held->count; at += words) {
    struct header header = header_at(held->words + at);
    words = HEADER_WORDS + header.inline_words;
    bool leaves = ((int64_t)header.to - comm->rank + comm->size) % comm->size & distance;
    if (leaves) {
      memcpy(leaving->words + leaving->count, held->words + at, (size_t)words * WORD);
      leaving->count += words;
    } else {
      memmove(held->words + staying, held->words + at, (size_t)words * WORD);
      staying += words;
    }
  }
  held->count = staying;
  if (leaving->count > INT_MAX / WORD)
    xti_record(XT_ERR_RANGE, "would forward more than 2 GiB of small messages at once");
}

/* One round. A rank that has failed still takes part, for which it needs no memory: the first piece
 * fits the stack, and the rest is sent only to a rank that is ready for it. */
static void hop(const struct xti_comm *comm, int64_t distance, const struct batch *leaving,
                struct batch *held, int *news) {
  int to = (int)((comm->rank + distance) % comm->size);
  int from = (int)((comm->rank - distance + comm->size) % comm->size);
  int64_t nothing, first[FIRST_PIECE / WORD];
  int64_t *sent = xti_status() ? &nothing : leaving->words;
  if (xti_status()) *news |= SOME_FAILED;
  struct preamble preamble = {xti_status() ? 1 : (int)leaving->count, *news};
  const int sent_bytes = preamble.words * WORD;
  memcpy(sent, &preamble, WORD);
  preamble.words = 1;
  memcpy(first, &preamble, WORD);
  xti_sendrecv(comm, XTI_TAG_HOP, to, sent, (int)xti_min(sent_bytes, FIRST_PIECE), from, first,
               FIRST_PIECE);
  memcpy(&preamble, first, WORD);
  *news |= preamble.news;
  const int bytes = preamble.words * WORD;
  char *room = bytes > WORD && !xti_status() ? (char *)extend(held, preamble.words - 1) : NULL;
  if (room) memcpy(room, first + 1, (size_t)xti_min(bytes, FIRST_PIECE) - WORD);
  if (sent_bytes <= FIRST_PIECE && bytes <= FIRST_PIECE) return;

  bool ready = room && bytes > FIRST_PIECE, peer_ready = false;
  xti_sendrecv(comm, XTI_TAG_READY, bytes > FIRST_PIECE ? from : MPI_PROC_NULL, &ready,
               sizeof ready, sent_bytes > FIRST_PIECE ? to : MPI_PROC_NULL, &peer_ready,
               sizeof peer_ready);
  xti_sendrecv(comm, XTI_TAG_REST, peer_ready ? to : MPI_PROC_NULL,
               peer_ready ? sent + FIRST_PIECE / WORD : NULL,
               peer_ready ? sent_bytes - FIRST_PIECE : 0, ready ? from : MPI_PROC_NULL,
               ready ? room + FIRST_PIECE - WORD : NULL, ready ? bytes - FIRST_PIECE : 0);
}

static void list_received(const struct xti_comm *comm, const struct batch *held,
                          struct xti_sparse_list *in) {
  for (int64_t at = 0; at < held->count && !xti_status();) {
    struct header header = header_at(held->words + at);
    struct xti_sparse_message message = {.rank = header.from, .bytes = header.bytes};
    at += HEADER_WORDS;
    const void *data = goes_directly(comm, &message)
                           ? xti_sparse_adopt(in, xti_alloc(message.bytes, 1))
                           : held->words + at;
    xti_sparse_add(in, header.from, header.label, data, header.bytes);
    at += header.inline_words;
  }
}

static void sort_by_sender(struct xti_sparse_list *in) {
  int64_t ascending = 1;
  while (ascending < in->count && in->messages[ascending - 1].rank <= in->messages[ascending].rank)
    ascending++;
  if (ascending >= in->count || xti_status()) return;
  int *senders = xti_alloc(in->count, 2 * sizeof(int));
  struct xti_sparse_message *unsorted = xti_duplicate(in->messages, in->count, sizeof *unsorted);
  if (senders && unsorted) {
    int *order = senders + in->count;
    for (int i = 0; i < in->count; i++) {
      senders[i] = unsorted[i].rank;
      order[i] = i;
    }
    xti_sort_int(senders, order, in->count);
    for (int i = 0; i < in->count; i++) in->messages[i] = unsorted[order[i]];
  }
  free(senders);
  free(unsorted);
}

/* Starts the MPI requests for the large messages, or only counts them if `requests` is NULL. */
static int start_direct(const struct xti_comm *comm, const struct xti_sparse_list *list,
                        bool sending, MPI_Request *requests) {
  int count = 0;
  for (int64_t i = 0; i < list->count; i++) {
    const struct xti_sparse_message *message = &list->messages[i];
    if (!goes_directly(comm, message)) continue;
    for (int64_t at = 0; at < message->bytes; at += LARGEST_MESSAGE, count++) {
      if (!requests) continue;
      char *data = (char *)message->data + at;
      int bytes = (int)xti_min(message->bytes - at, LARGEST_MESSAGE), peer = message->rank;
      MPI_Request *request = &requests[count];
      *request = MPI_REQUEST_NULL;
      xti_mpi(sending
                  ? MPI_Isend(data, bytes, MPI_BYTE, peer, XTI_TAG_DIRECT, comm->wire, request)
                  : MPI_Irecv(data, bytes, MPI_BYTE, peer, XTI_TAG_DIRECT, comm->wire, request));
    }
  }
  return count;
}

static int agree_and_send_directly(const struct xti_comm *comm, const struct xti_sparse_list *out,
                                   struct xti_sparse_list *in) {
  int receives = start_direct(comm, in, false, NULL);
  int total = receives + start_direct(comm, out, true, NULL);
  MPI_Request *requests = total ? xti_alloc(total, sizeof *requests) : NULL;
  if (!xti_agree(comm->wire) && requests) {
    start_direct(comm, in, false, requests);
    start_direct(comm, out, true, requests + receives);
    xti_wait_all(total, requests);
  }
  free(requests);
  return xti_status();
}

/* Does all but send the large messages, and gives the news. */
static int forward(const struct xti_comm *comm, const struct xti_sparse_list *out,
                   struct xti_sparse_list *in) {
  struct batch held = {0}, leaving = {0};
  int news = 0;
  xti_begin_collective(comm->wire);
  for (int64_t i = 0; i < out->count && !xti_status(); i++) {
    const struct xti_sparse_message *message = &out->messages[i];
    if (goes_directly(comm, message)) news |= SOME_GO_DIRECTLY;
    if (message->rank == comm->rank)
      xti_sparse_add(in, message->rank, message->label, message->data, message->bytes);
    else
      append(comm, message, &held);
  }
  for (int64_t distance = 1; distance < comm->size; distance *= 2) {
    pick_leaving(comm, distance, &held, &leaving);
    hop(comm, distance, &leaving, &held, &news);
  }
  free(leaving.words);
  if (xti_sparse_adopt(in, held.words)) list_received(comm, &held, in);
  sort_by_sender(in);
  return news;
}

int xti_sparse_exchange(const struct xti_comm *comm, const struct xti_sparse_list *out,
                        struct xti_sparse_list *in) {
  forward(comm, out, in);
  return agree_and_send_directly(comm, out, in);
}

/* A rank that drops messages says so in every later round, and so to all whom they were for. */
bool xti_sparse_try_exchange(const struct xti_comm *comm, const struct xti_sparse_list *out,
                             struct xti_sparse_list *in) {
  const int news = forward(comm, out, in);
  if (news & SOME_GO_DIRECTLY) return !agree_and_send_directly(comm, out, in);
  return !(news & SOME_FAILED) && !xti_status();
}
