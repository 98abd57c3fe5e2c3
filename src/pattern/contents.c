/* MPI_Type_get_contents, in the forms of both MPI 3 and MPI 4. */
#include "pattern/contents.h"

#include "base/alloc.h"
#include "base/error.h"

#if MPI_VERSION >= 4
static int get_envelope(MPI_Datatype datatype, struct xti_contents *c) {
  return MPI_Type_get_envelope_c(datatype, &c->num_ints, &c->num_addresses, &c->num_large,
                                 &c->num_datatypes, &c->combiner);
}

static int get_contents(MPI_Datatype datatype, const struct xti_contents *c) {
  return MPI_Type_get_contents_c(datatype, c->num_ints, c->num_addresses, c->num_large,
                                 c->num_datatypes, c->ints, c->addresses, c->large, c->datatypes);
}
#else
static int get_envelope(MPI_Datatype datatype, struct xti_contents *c) {
  int ints = 0, addresses = 0, datatypes = 0;
  int result = MPI_Type_get_envelope(datatype, &ints, &addresses, &datatypes, &c->combiner);
  c->num_ints = ints;
  c->num_addresses = addresses;
  c->num_datatypes = datatypes;
  return result;
}

static int get_contents(MPI_Datatype datatype, const struct xti_contents *c) {
  return MPI_Type_get_contents(datatype, (int)c->num_ints, (int)c->num_addresses,
                               (int)c->num_datatypes, c->ints, c->addresses, c->datatypes);
}
#endif

bool xti_datatype_is_predefined(MPI_Datatype datatype) {
  struct xti_contents contents = {0};
  get_envelope(datatype, &contents);
#ifdef MPI_COMBINER_VALUE_INDEX
  if (contents.combiner == MPI_COMBINER_VALUE_INDEX) return true;
#endif
  return contents.combiner == MPI_COMBINER_NAMED || contents.combiner == MPI_COMBINER_F90_REAL ||
         contents.combiner == MPI_COMBINER_F90_COMPLEX ||
         contents.combiner == MPI_COMBINER_F90_INTEGER;
}

int xti_contents_read(MPI_Datatype datatype, struct xti_contents *contents) {
  *contents = (struct xti_contents){0};
  if (xti_mpi(get_envelope(datatype, contents))) return xti_status();
  contents->datatypes = xti_alloc(contents->num_datatypes, sizeof(MPI_Datatype));
  contents->ints = xti_alloc(contents->num_ints, sizeof(int));
  contents->addresses = xti_alloc(contents->num_addresses, sizeof(MPI_Aint));
  contents->large = xti_alloc(contents->num_large, sizeof(MPI_Count));
  if (contents->datatypes && contents->ints && contents->addresses && contents->large &&
      !xti_mpi(get_contents(datatype, contents)))
    return 0;
  contents->num_datatypes = 0;
  xti_contents_free(contents);
  return XT_ERR_MEMORY;
}

void xti_contents_free(struct xti_contents *contents) {
  for (MPI_Count i = 0; i < contents->num_datatypes; i++)
    if (!xti_datatype_is_predefined(contents->datatypes[i])) MPI_Type_free(&contents->datatypes[i]);
  free(contents->datatypes);
  free(contents->ints);
  free(contents->addresses);
  free(contents->large);
}
