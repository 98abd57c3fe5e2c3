/* The convert stage. The doubles pass through a buffer that stays in the first-level cache: the
 * plan's own kernels copy them between that and the array, and a vector loop converts between that
 * and the floats. So it serves any pattern, at the price of one more pass over cached data.
 *
 * Models keep signalling NaNs on land, and trap on them. A plain exchange moves those unseen, so
 * this one converts with all exceptions masked. */
#include "plan/convert.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "plan/combine.h"

enum { FLOAT_SIZE = sizeof(float), DOUBLE_SIZE = sizeof(double), BATCH = 2048, LANES = 4 };

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));

static void narrow(char *to, const double *from, int64_t count) {
  struct xti_fp_state saved;
  xti_fp_begin_quiet(&saved);
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    doubles wide;
    memcpy(&wide, from + i, sizeof wide);
    const floats rounded = __builtin_convertvector(wide, floats);
    memcpy(to + i * FLOAT_SIZE, &rounded, sizeof rounded);
  }
  for (; i < count; i++) {
    const float rounded = (float)from[i];
    memcpy(to + i * FLOAT_SIZE, &rounded, sizeof rounded);
  }
  xti_fp_end_quiet(&saved);
}

static void widen(double *to, const char *from, int64_t count) {
  struct xti_fp_state saved;
  xti_fp_begin_quiet(&saved);
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    floats values;
    memcpy(&values, from + i * FLOAT_SIZE, sizeof values);
    const doubles wide = __builtin_convertvector(values, doubles);
    memcpy(to + i, &wide, sizeof wide);
  }
  for (; i < count; i++) {
    float value;
    memcpy(&value, from + i * FLOAT_SIZE, sizeof value);
    to[i] = value;
  }
  xti_fp_end_quiet(&saved);
}

/* Up to BATCH whole floats of a range, or else a part of one. */
struct piece {
  struct xti_cursor doubles; /* at its first double, in the array's own bytes */
  int64_t skipped;           /* bytes of its first float that come before it */
  int64_t bytes, count;      /* `count` is 0 for a part of a float */
};

static struct piece piece_at(const struct xti_cursor *range, int64_t done, int64_t bytes) {
  const int64_t position = range->position + done;
  struct piece piece = {
      .doubles = {range->base, range->pattern, position / FLOAT_SIZE * DOUBLE_SIZE},
      .skipped = position % FLOAT_SIZE};
  if (piece.skipped == 0) piece.count = xti_min((bytes - done) / FLOAT_SIZE, BATCH);
  piece.bytes = piece.count > 0 ? piece.count * FLOAT_SIZE
                                : xti_min(FLOAT_SIZE - piece.skipped, bytes - done);
  return piece;
}

static void pack_part(char *packed, const struct piece *piece) {
  double value;
  char rounded[FLOAT_SIZE];
  xti_pack((char *)&value, &piece->doubles, DOUBLE_SIZE, false);
  narrow(rounded, &value, 1);
  memcpy(packed, rounded + piece->skipped, (size_t)piece->bytes);
}

void xti_pack_floats(char *packed, const struct xti_cursor *from, int64_t bytes, bool past_cache) {
  _Alignas(XTI_CACHE_LINE) double buffer[BATCH];
  _Alignas(XTI_CACHE_LINE) char rounded[BATCH * FLOAT_SIZE];
  for (int64_t done = 0; done < bytes;) {
    const struct piece piece = piece_at(from, done, bytes);
    if (piece.count == 0) {
      pack_part(packed + done, &piece);
    } else {
      xti_pack((char *)buffer, &piece.doubles, piece.count * DOUBLE_SIZE, false);
      narrow(past_cache ? rounded : packed + done, buffer, piece.count);
      if (past_cache) xti_copy_bytes(packed + done, rounded, piece.bytes, true);
    }
    done += piece.bytes;
  }
}

/* In a collection, a float may follow an odd number of characters, and be cut between two chunks.
 * Its first bytes then wait in the place of the double. */
static void unpack_part(const struct piece *piece, const char *packed) {
  struct xti_cursor waiting = piece->doubles;
  waiting.position += piece->skipped;
  xti_unpack(&waiting, packed, piece->bytes, false);
  if (piece->skipped + piece->bytes < FLOAT_SIZE) return;
  char whole[FLOAT_SIZE];
  double value;
  xti_pack(whole, &piece->doubles, FLOAT_SIZE, false);
  widen(&value, whole, 1);
  xti_unpack(&piece->doubles, (const char *)&value, DOUBLE_SIZE, false);
}

void xti_unpack_floats(const struct xti_cursor *to, const char *packed, int64_t bytes) {
  _Alignas(XTI_CACHE_LINE) double buffer[BATCH];
  for (int64_t done = 0; done < bytes;) {
    const struct piece piece = piece_at(to, done, bytes);
    if (piece.count == 0) {
      unpack_part(&piece, packed + done);
    } else {
      widen(buffer, packed + done, piece.count);
      xti_unpack(&piece.doubles, (const char *)buffer, piece.count * DOUBLE_SIZE, false);
    }
    done += piece.bytes;
  }
}

int xti_combine_floats(Xt_op op, const struct xti_cursor *to, const char *packed, int64_t bytes) {
  _Alignas(XTI_CACHE_LINE) double buffer[BATCH];
  for (int64_t done = 0; done < bytes;) {
    struct piece piece = piece_at(to, done, bytes);
    widen(buffer, packed + done, piece.count);
    if (xti_combine(op, &piece.doubles, (const char *)buffer, piece.count * DOUBLE_SIZE))
      return xti_status();
    done += piece.bytes;
  }
  return 0;
}
