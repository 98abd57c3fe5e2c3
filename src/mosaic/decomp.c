/* Shares a mosaic among any number of ranks. The tiles are stacked along y, and the stack is cut
 * into bands of whole rows. Each band goes to a few ranks, which split it along x, and has cells in
 * proportion to their number. The number of bands makes the blocks about square. */
#include "decomp/decomp.h"

#include "base/alloc.h"
#include "base/error.h"
#include "mosaic/mosaic.h"

/* A rank's place: its band has the ranks from `first` to `end` - 1. */
struct band {
  int rank, first, end, num_ranks;
  int64_t num_cells; /* of the whole mosaic */
};

/* total * part / parts, without overflow. */
static int64_t share(int64_t total, int64_t part, int64_t parts) {
  return total / parts * part + total % parts * part / parts;
}

static struct band find_band(const struct Xt_mosaic_ *mosaic, int rank, int num_ranks) {
  struct band band = {rank, .num_ranks = num_ranks};
  int64_t rows = 0;
  for (int tile = 0; tile < mosaic->num_tiles; tile++) {
    rows += mosaic->sizes[tile][XTI_Y];
    band.num_cells += (int64_t)mosaic->sizes[tile][XTI_X] * mosaic->sizes[tile][XTI_Y];
  }
  /* Blocks are square if the number of bands, squared, is the ranks times rows over columns. */
  const int64_t columns = xti_max(1, band.num_cells / xti_max(rows, 1));
  const int64_t square = share(xti_min(rows, columns * num_ranks), num_ranks, columns);
  int64_t bands = 1;
  while (bands * (bands + 1) < square) bands++;
  /* With these, equal tiles each have their own ranks. */
  const int64_t tiles = mosaic->num_tiles;
  if (num_ranks % tiles == 0) bands = tiles * xti_max(1, (bands + tiles / 2) / tiles);
  const int64_t index = ((rank + INT64_C(1)) * bands - 1) / num_ranks;
  band.first = (int)share(num_ranks, index, bands);
  band.end = (int)share(num_ranks, index + 1, bands);
  return band;
}

/* The row of a tile at which the cells of the ranks before `rank` end. */
static int row_at(const struct band *band, int rank, int64_t cells_before, const int *size) {
  const int64_t cells = share(band->num_cells, rank, band->num_ranks) - cells_before;
  return (int)xti_min(xti_max(0, (cells + size[XTI_X] / 2) / size[XTI_X]), size[XTI_Y]);
}

/* Returns the number of boxes. */
static int list_boxes(const struct Xt_mosaic_ *mosaic, struct band band, Xt_int (*starts)[3],
                      int (*extents)[3]) {
  int count = 0;
  int64_t cells_before = 0;
  for (int tile = 0; tile < mosaic->num_tiles; tile++) {
    const int *size = mosaic->sizes[tile];
    const int64_t west = share(size[XTI_X], band.rank - band.first, band.end - band.first);
    const int64_t east = share(size[XTI_X], band.rank - band.first + 1, band.end - band.first);
    const int south = row_at(&band, band.first, cells_before, size);
    const int north = row_at(&band, band.end, cells_before, size);
    cells_before += (int64_t)size[XTI_X] * size[XTI_Y];
    if (west == east || south == north) continue;
    starts[count][XTI_X] = west;
    starts[count][XTI_Y] = south;
    starts[count][XTI_TILE] = tile;
    extents[count][XTI_X] = (int)(east - west);
    extents[count][XTI_Y] = north - south;
    extents[count++][XTI_TILE] = 1;
  }
  return count;
}

static int find_sizes(const struct Xt_mosaic_ *mosaic, Xt_int *sizes) {
  sizes[XTI_TILE] = mosaic->num_tiles;
  for (int tile = 0; tile < mosaic->num_tiles; tile++)
    for (int d = 0; d < 2; d++) sizes[d] = xti_max(sizes[d], mosaic->sizes[tile][d]);
  return xti_check_sizes(3, sizes);
}

Xt_decomp xt_mosaic_decomp_new(Xt_mosaic mosaic, MPI_Comm comm) {
  XTI_API;
  struct xti_comm *twin = xti_comm_acquire(comm);
  if (!twin) return NULL;
  Xt_int sizes[3] = {0};
  Xt_int(*starts)[3] = NULL;
  int(*extents)[3] = NULL;
  int count = 0;
  if (!xti_check_pointer(mosaic, "the mosaic") && !find_sizes(mosaic, sizes)) {
    starts = xti_alloc(mosaic->num_tiles, sizeof *starts);
    extents = xti_alloc(mosaic->num_tiles, sizeof *extents);
    if (starts && extents)
      count = list_boxes(mosaic, find_band(mosaic, twin->rank, twin->size), starts, extents);
  }
  Xt_decomp decomp = NULL;
  if (!xti_agree_on(twin->wire, mosaic ? &mosaic->arguments : &(struct xti_arguments){0}))
    decomp = xt_decomp_boxes_new(3, sizes, count, (Xt_int *)starts, (int *)extents, comm);
  if (decomp) decomp->has_tiles = mosaic && mosaic->num_tiles > 1;
  free(starts);
  free(extents);
  xti_comm_release(twin);
  return decomp;
}
