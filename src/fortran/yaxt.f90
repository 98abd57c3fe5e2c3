!> The public names of YAXT's module of this name, and no others that could clash with a client's.
module yaxt
  use crosstide_types, only: operator(/=), operator(==), xt_aoffset_ext, xt_bounds, xt_com_list, &
    xt_com_pos, xt_config, xt_idxlist, xt_idxlist_c2f, xt_idxlist_f2c, xt_int_kind, xt_int_mpidt, &
    xt_modifier, xt_mt_none, xt_mt_openmp, xt_offset_ext, xt_pos_ext, xt_redist, xt_redist_c2f, &
    xt_redist_f2c, xt_redist_msg, xt_reorder_none, xt_reorder_recv_up, xt_reorder_send_up, &
    xt_reorder_type_kind, xt_request, xt_request_null, xt_stripe, xt_xmap, xt_xmap_c2f, &
    xt_xmap_f2c, xt_xmap_iter
  use crosstide_common
  use crosstide_legacy, only: char, xt_abort, xt_dist_dir_bucket_gen_type_recv, &
    xt_dist_dir_bucket_gen_type_send, xt_dist_dir_bucket_gen_type_sendrecv, &
    xt_exchanger_irecv_isend, xt_exchanger_irecv_isend_ddt_packed, &
    xt_exchanger_irecv_isend_packed, xt_exchanger_irecv_send, xt_exchanger_mix_isend_irecv, &
    xt_exchanger_neigh_alltoall, xt_get_default_comm, xt_idxpos, xt_mergesort, xt_mpi_fint_kind, &
    xt_quicksort, xt_restore_default_abort_hndl, xt_set_abort_handler, xt_xmdd_bucket_gen, &
    xt_xmdd_bucket_gen_comms, xt_xmdd_bucket_gen_get_init, xt_xmdd_bucket_gen_init_state, &
    xt_xmdd_bucket_gen_set_extended_init_params, xt_idxlist_pack => crosstide_idxlist_pack, &
    xt_idxlist_unpack => crosstide_idxlist_unpack, xt_slice_c_loc => crosstide_slice_c_loc
  use crosstide_yaxt_procedures
  implicit none
  private :: xt_set_error_handler
end module
