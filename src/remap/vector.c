/* Near a pole, east and north differ from one point to the next, so a vector's components cannot be
 * averaged. Its Cartesian ones can. Turning it into those, weighing them, and projecting the sum on
 * the destination's axes is linear, and so comes to four weights a link: the link's weight times
 * the dot products of the two points' axes. They are computed once, and two arrays travel. */
#include "remap/vector.h"

#include <math.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "remap/lower.h"

enum { WIDTH = 5 };

int xti_check_frame(const struct Xt_vector_frame *frame, int count, const char *name) {
  if (count > 0 && !(frame->longitudes && frame->latitudes))
    return xti_fail(XT_ERR_ARGUMENT, "remaps a vector, but passed no %s longitudes and latitudes",
                    name);
  if (frame->count != count)
    return xti_fail(XT_ERR_ARGUMENT, "passed %d longitudes for %d %s points", frame->count, count,
                    name);
  if (xti_check_on_host(frame->longitudes, "longitudes") ||
      xti_check_on_host(frame->latitudes, "latitudes") ||
      xti_check_on_host(frame->angles, "angles"))
    return xti_status();
  /* The margin is for a pole that was rounded to a float. */
  for (int i = 0; i < count; i++)
    if (!isfinite(frame->longitudes[i]) || !isfinite(frame->latitudes[i]) ||
        fabs(frame->latitudes[i]) > M_PI_2 + 1e-6 || (frame->angles && !isfinite(frame->angles[i])))
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed longitude %g, latitude %g and angle %g for %s position %d; they must "
                      "be in radians",
                      frame->longitudes[i], frame->latitudes[i],
                      frame->angles ? frame->angles[i] : 0, name, i);
  return 0;
}

static struct xti_axes axes_at(const struct Xt_vector_frame *frame, int position) {
  const double longitude = frame->longitudes[position];
  const double latitude = frame->latitudes[position];
  const double angle = frame->angles ? frame->angles[position] : 0;
  const double east[] = {-sin(longitude), cos(longitude), 0};
  const double north[] = {-sin(latitude) * east[1], sin(latitude) * east[0], cos(latitude)};
  struct xti_axes axes;
  for (int d = 0; d < 3; d++) {
    axes.components[0][d] = cos(angle) * east[d] + sin(angle) * north[d];
    axes.components[1][d] = cos(angle) * north[d] - sin(angle) * east[d];
  }
  return axes;
}

struct xti_axes *xti_fetch_axes(const struct xti_xmap_messages *map,
                                const struct Xt_vector_frame *frame, int count, int num_points) {
  struct xti_axes *own = xti_alloc(count, sizeof *own);
  struct xti_axes *fetched = xti_alloc(num_points, sizeof *fetched);
  for (int i = 0; own && i < count; i++) own[i] = axes_at(frame, i);
  struct xti_builder builder = {
      .comm = map->comm, .map_id = xti_hash(map->id, 2), .distinct = true};
  int64_t first = 0;
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < map->count[direction]; i++) {
      const struct xti_xmap_message *message = &map->list[direction][i];
      struct xti_pattern *places = direction == XTI_OUT
                                       ? xti_pattern_retain(message->positions)
                                       : xti_pattern_run(first, message->positions->size);
      if (direction == XTI_IN) first += message->positions->size;
      xti_builder_add(&builder, direction, message->rank, xti_records_at(places, sizeof *own));
    }
  xti_exchange_once(&builder, own, fetched);
  free(own);
  return fetched;
}

static void write_weights(double *values, double weight, const struct xti_axes *to,
                          const struct xti_axes *from) {
  for (int output = 0; output < 2; output++)
    for (int input = 0; input < 2; input++) {
      const double *a = to->components[output], *b = from->components[input];
      *values++ = weight * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
    }
  *values = weight;
}

int xti_rotate_links(struct xti_links *links, int **points, struct xti_row *rows, int num_rows,
                     const struct xti_axes *point_axes, const struct Xt_vector_frame *frame) {
  int64_t count = 0;
  for (int r = 0; r < num_rows; r++) count += xti_max(rows[r].count, 1);
  struct xti_links rotated;
  xti_links_init(&rotated, count, WIDTH);
  int *new_points = xti_alloc(count, sizeof *new_points);
  for (struct xti_row *row = rows; row < rows + num_rows && !xti_status(); row++) {
    const struct xti_axes axes = axes_at(frame, row->target);
    const int first = row->first;
    row->first = (int)rotated.count;
    for (int link = first; link < first + xti_max(row->count, 1); link++, rotated.count++) {
      double *values = rotated.values + rotated.count * WIDTH;
      rotated.dst[rotated.count] = links->dst[link];
      rotated.src[rotated.count] = links->src[link];
      new_points[rotated.count] = (*points)[link];
      if (row->count == 0)
        *values = links->values[link];
      else
        write_weights(values, links->values[link], &axes, &point_axes[(*points)[link]]);
    }
  }
  xti_links_clear(links);
  free(*points);
  *links = rotated;
  *points = new_points;
  return xti_status();
}
