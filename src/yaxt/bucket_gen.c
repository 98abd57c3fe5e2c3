/* YAXT's bucket generators, which tell its directory how to split the indices among the ranks. The
 * split never changes the map, and ours is computed from the indices themselves. So a generator
 * only keeps what its client can read back. */
#include <yaxt.h>

#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"

struct Xt_xmdd_bucket_gen_ {
  Xt_xmdd_bucket_gen_init_state init;
  void *init_params;
};

static struct Xt_xmdd_bucket_gen_ default_generator;

Xt_xmdd_bucket_gen xt_xmdd_bucket_gen_new(void) {
  XTI_API;
  return xti_alloc_zeroed(1, sizeof default_generator);
}

int xt_xmdd_bucket_gen_delete(Xt_xmdd_bucket_gen gen) {
  if (gen != &default_generator) free(gen);
  return 0;
}

int xt_xmdd_bucket_gen_define_interface(
    Xt_xmdd_bucket_gen gen, Xt_xmdd_bucket_gen_init_state init,
    Xt_xmdd_bucket_gen_destroy_state destroy,
    Xt_xmdd_bucket_gen_get_intersect_max_num get_intersect_max_num, Xt_xmdd_bucket_gen_next next,
    size_t gen_state_size, void *init_params) {
  XTI_API;
  (void)destroy;
  (void)get_intersect_max_num;
  (void)next;
  (void)gen_state_size;
  if (xti_check_pointer(gen, "gen")) return xti_status();
  *gen = (struct Xt_xmdd_bucket_gen_){init, init_params};
  return 0;
}

Xt_xmdd_bucket_gen_init_state xt_xmdd_bucket_gen_get_init(Xt_xmdd_bucket_gen gen) {
  XTI_API;
  return xti_check_pointer(gen, "gen") ? NULL : gen->init;
}

int xt_xmdd_bucket_gen_set_init(Xt_xmdd_bucket_gen gen, Xt_xmdd_bucket_gen_init_state init) {
  XTI_API;
  if (xti_check_pointer(gen, "gen")) return xti_status();
  gen->init = init;
  return 0;
}

void *xt_xmdd_bucket_gen_get_init_params(Xt_xmdd_bucket_gen gen) {
  XTI_API;
  return xti_check_pointer(gen, "gen") ? NULL : gen->init_params;
}

int xt_xmdd_bucket_gen_set_init_params(Xt_xmdd_bucket_gen gen, void *init_params) {
  XTI_API;
  if (xti_check_pointer(gen, "gen")) return xti_status();
  gen->init_params = init_params;
  return 0;
}

int xt_xmdd_bucket_gen_set_extended_init_params(Xt_xmdd_bucket_gen gen, size_t iparm_size,
                                                Xt_xmdd_bucket_gen_iparm_destroy destroy,
                                                Xt_xmdd_bucket_gen_iparm_copy cpy) {
  XTI_API;
  (void)iparm_size;
  (void)destroy;
  (void)cpy;
  return xti_check_pointer(gen, "gen");
}

int xt_config_set_xmdd_bucket_gen(Xt_config config, Xt_xmdd_bucket_gen bucket_gen_iface) {
  XTI_API;
  if (xti_check_pointer(config, "config")) return xti_status();
  config->bucket_generator = bucket_gen_iface;
  return 0;
}

Xt_xmdd_bucket_gen xt_config_get_xmdd_bucket_gen(Xt_config config) {
  XTI_API;
  if (xti_config_resolve(&config)) return NULL;
  return config->bucket_generator ? config->bucket_generator : &default_generator;
}
