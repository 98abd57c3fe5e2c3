/* In round k a rank forwards, to the rank 2^k above it, all envelopes whose remaining distance has
 * bit k set. Small parcels travel inside their envelopes. Large ones go directly, once all ranks
 * have agreed that there is room for them. */
#include "comm/sparse.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "comm/wait.h"

enum { LARGEST_ENCLOSED = 4096, FIRST_PIECE = 8000, LARGEST_MESSAGE = 1 << 30 };

struct envelope {
  int from, to, label, enclosed_words;
  int64_t bytes;
};

/* Envelopes, each followed by what it encloses. */
struct sack {
  int64_t *words;
  int64_t count, capacity;
};

enum { WORD = sizeof(int64_t), ENVELOPE_WORDS = sizeof(struct envelope) / WORD };

void xti_mail_post(struct xti_mail *mail, int rank, int label, const void *data, int64_t bytes) {
  if (xti_reserve(&mail->parcels, &mail->capacity, mail->count + 1, sizeof *mail->parcels)) return;
  mail->parcels[mail->count++] = (struct xti_parcel){rank, label, bytes, data};
}

void *xti_mail_keep(struct xti_mail *mail, void *block) {
  if (!block) return NULL;
  if (xti_reserve(&mail->blocks, &mail->block_capacity, mail->num_blocks + 1, sizeof(void *))) {
    free(block);
    return NULL;
  }
  return mail->blocks[mail->num_blocks++] = block;
}

void xti_mail_clear(struct xti_mail *mail) {
  for (int64_t i = 0; i < mail->num_blocks; i++) free(mail->blocks[i]);
  free(mail->blocks);
  free(mail->parcels);
  *mail = (struct xti_mail){0};
}

int xti_swap(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
             int from, void *received, int capacity) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int status = xti_mpi(MPI_Isend(sent, sent_bytes, MPI_BYTE, to, tag, comm->wire, &requests[0]));
  if (!status)
    status = xti_mpi(MPI_Irecv(received, capacity, MPI_BYTE, from, tag, comm->wire, &requests[1]));
  int waited = xti_wait_all(2, requests);
  return status ? status : waited;
}

static bool goes_directly(const struct xti_comm *comm, const struct xti_parcel *parcel) {
  return parcel->bytes > LARGEST_ENCLOSED && parcel->rank != comm->rank;
}

static int64_t *extend(struct sack *sack, int64_t words) {
  if (xti_reserve(&sack->words, &sack->capacity, sack->count + words, WORD)) return NULL;
  sack->count += words;
  return sack->words + sack->count - words;
}

static struct envelope envelope_at(const int64_t *words) {
  struct envelope envelope;
  memcpy(&envelope, words, sizeof envelope);
  return envelope;
}

static void enclose(const struct xti_comm *comm, const struct xti_parcel *parcel,
                    struct sack *sack) {
  int enclosed = goes_directly(comm, parcel) ? 0 : (int)xti_ceil_div(parcel->bytes, WORD);
  struct envelope envelope = {comm->rank, parcel->rank, parcel->label, enclosed, parcel->bytes};
  int64_t *words = extend(sack, ENVELOPE_WORDS + enclosed);
  if (!words) return;
  words[ENVELOPE_WORDS + enclosed - 1] = 0;
  memcpy(words, &envelope, sizeof envelope);
  if (enclosed) memcpy(words + ENVELOPE_WORDS, parcel->data, (size_t)parcel->bytes);
}

/* The first word of `leaving` is their number, itself included. */
static void pick_leaving(const struct xti_comm *comm, int64_t distance, struct sack *held,
                         struct sack *leaving) {
  leaving->count = 0;
  if (xti_status() || xti_reserve(&leaving->words, &leaving->capacity, held->count + 1, WORD))
    return;
  int64_t staying = 0;
  leaving->count = 1;
  for (int64_t at = 0, words; at < held->count; at += words) {
    struct envelope envelope = envelope_at(held->words + at);
    words = ENVELOPE_WORDS + envelope.enclosed_words;
    bool leaves = ((int64_t)envelope.to - comm->rank + comm->size) % comm->size & distance;
    memmove(leaves ? leaving->words + leaving->count : held->words + staying, held->words + at,
            (size_t)words * WORD);
    *(leaves ? &leaving->count : &staying) += words;
  }
  held->count = staying;
  leaving->words[0] = leaving->count;
  if (leaving->count > INT_MAX / WORD)
    xti_record(XT_ERR_RANGE, "would forward more than 2 GiB of small messages at once");
}

/* A rank that has failed still takes its turn, for which it needs no memory: the first piece fits
 * the stack, and the rest is sent only to a rank that is ready for it. */
static void hop(const struct xti_comm *comm, int64_t distance, const struct sack *leaving,
                struct sack *held) {
  int to = (int)((comm->rank + distance) % comm->size);
  int from = (int)((comm->rank - distance + comm->size) % comm->size);
  int64_t nothing = 1, first[FIRST_PIECE / WORD];
  const int64_t *sent = xti_status() ? &nothing : leaving->words;
  int sent_bytes = (int)sent[0] * WORD;
  first[0] = 1;
  xti_swap(comm, XTI_TAG_HOP, to, sent, (int)xti_min(sent_bytes, FIRST_PIECE), from, first,
           FIRST_PIECE);
  int bytes = (int)first[0] * WORD;
  char *room = bytes > WORD && !xti_status() ? (char *)extend(held, first[0] - 1) : NULL;
  if (room) memcpy(room, first + 1, (size_t)xti_min(bytes, FIRST_PIECE) - WORD);
  if (sent_bytes <= FIRST_PIECE && bytes <= FIRST_PIECE) return;

  bool ready = room && bytes > FIRST_PIECE, peer_ready = false;
  xti_swap(comm, XTI_TAG_READY, bytes > FIRST_PIECE ? from : MPI_PROC_NULL, &ready, sizeof ready,
           sent_bytes > FIRST_PIECE ? to : MPI_PROC_NULL, &peer_ready, sizeof peer_ready);
  xti_swap(comm, XTI_TAG_REST, peer_ready ? to : MPI_PROC_NULL,
           peer_ready ? sent + FIRST_PIECE / WORD : NULL, peer_ready ? sent_bytes - FIRST_PIECE : 0,
           ready ? from : MPI_PROC_NULL, ready ? room + FIRST_PIECE - WORD : NULL,
           ready ? bytes - FIRST_PIECE : 0);
}

static void open_envelopes(const struct xti_comm *comm, const struct sack *held,
                           struct xti_mail *in) {
  for (int64_t at = 0; at < held->count && !xti_status();) {
    struct envelope envelope = envelope_at(held->words + at);
    struct xti_parcel parcel = {.rank = envelope.from, .bytes = envelope.bytes};
    at += ENVELOPE_WORDS;
    const void *data = goes_directly(comm, &parcel) ? xti_mail_keep(in, xti_alloc(parcel.bytes, 1))
                                                    : held->words + at;
    xti_mail_post(in, envelope.from, envelope.label, data, envelope.bytes);
    at += envelope.enclosed_words;
  }
}

static void sort_by_sender(struct xti_mail *in) {
  if (in->count < 2 || xti_status()) return;
  int *senders = xti_alloc(in->count, 2 * sizeof(int));
  struct xti_parcel *unsorted = xti_duplicate(in->parcels, in->count, sizeof *unsorted);
  if (senders && unsorted) {
    int *order = senders + in->count;
    for (int i = 0; i < in->count; i++) senders[i] = unsorted[i].rank, order[i] = i;
    xti_sort_int(senders, order, in->count);
    for (int i = 0; i < in->count; i++) in->parcels[i] = unsorted[order[i]];
  }
  free(senders);
  free(unsorted);
}

/* Starts the messages of the large parcels, or only counts them if `requests` is NULL. */
static int start_direct(const struct xti_comm *comm, const struct xti_mail *mail, bool sending,
                        MPI_Request *requests) {
  int count = 0;
  for (int64_t i = 0; i < mail->count; i++) {
    const struct xti_parcel *parcel = &mail->parcels[i];
    if (!goes_directly(comm, parcel)) continue;
    for (int64_t at = 0; at < parcel->bytes; at += LARGEST_MESSAGE, count++) {
      if (!requests) continue;
      char *data = (char *)parcel->data + at;
      int bytes = (int)xti_min(parcel->bytes - at, LARGEST_MESSAGE), peer = parcel->rank;
      MPI_Request *request = &requests[count];
      *request = MPI_REQUEST_NULL;
      xti_mpi(sending
                  ? MPI_Isend(data, bytes, MPI_BYTE, peer, XTI_TAG_DIRECT, comm->wire, request)
                  : MPI_Irecv(data, bytes, MPI_BYTE, peer, XTI_TAG_DIRECT, comm->wire, request));
    }
  }
  return count;
}

static int agree_and_send_directly(const struct xti_comm *comm, const struct xti_mail *out,
                                   struct xti_mail *in) {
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

int xti_sparse_exchange(const struct xti_comm *comm, const struct xti_mail *out,
                        struct xti_mail *in) {
  struct sack held = {0}, leaving = {0};
  for (int64_t i = 0; i < out->count && !xti_status(); i++) {
    const struct xti_parcel *parcel = &out->parcels[i];
    if (parcel->rank == comm->rank)
      xti_mail_post(in, parcel->rank, parcel->label, parcel->data, parcel->bytes);
    else
      enclose(comm, parcel, &held);
  }
  for (int64_t distance = 1; distance < comm->size; distance *= 2) {
    pick_leaving(comm, distance, &held, &leaving);
    hop(comm, distance, &leaving, &held);
  }
  free(leaving.words);
  if (xti_mail_keep(in, held.words)) open_envelopes(comm, &held, in);
  sort_by_sender(in);
  return agree_and_send_directly(comm, out, in);
}
