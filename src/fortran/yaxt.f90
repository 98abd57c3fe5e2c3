!> The public names of YAXT's module of this name, and no others that could clash with a client's.
module yaxt
  use crosstide, only: operator(/=), operator(==), xt_aoffset_ext, xt_bounds, xt_com_list, &
    xt_com_pos, xt_config, xt_config_delete, xt_config_get_redist_mthread_mode, xt_config_new, &
    xt_config_set_redist_mthread_mode, xt_finalize, xt_finalized, xt_idxempty_new, &
    xt_idxfsection_new, xt_idxlist, xt_idxlist_c2f, xt_idxlist_collection_new, xt_idxlist_copy, &
    xt_idxlist_delete, xt_idxlist_f2c, xt_idxlist_get_bounding_box, &
    xt_idxlist_get_index_at_position, xt_idxlist_get_index_stripes, xt_idxlist_get_indices, &
    xt_idxlist_get_indices_at_positions, xt_idxlist_get_indices_const, &
    xt_idxlist_get_intersection, xt_idxlist_get_num_indices, xt_idxlist_get_pack_size, &
    xt_idxlist_get_pos_exts_of_index_stripes, xt_idxlist_get_position_of_index, &
    xt_idxlist_get_position_of_index_off, xt_idxlist_get_positions_of_indices, xt_idxlist_pack, &
    xt_idxlist_unpack, xt_idxmod_new, xt_idxsection_new, xt_idxstripes_from_idxlist_new, &
    xt_idxstripes_new, xt_idxvec_from_stripes_new, xt_idxvec_new, xt_initialize, xt_initialized, &
    xt_int_kind, xt_int_mpidt, xt_is_null, xt_modifier, xt_offset_ext, xt_pos_ext, xt_redist, &
    xt_redist_a_exchange, xt_redist_a_exchange1, xt_redist_c2f, xt_redist_collection_new, &
    xt_redist_collection_static_new, xt_redist_copy, xt_redist_delete, xt_redist_f2c, &
    xt_redist_get_mpi_comm, xt_redist_get_num_recv_msg, xt_redist_get_num_send_msg, &
    xt_redist_get_recv_mpi_datatype, xt_redist_get_send_mpi_datatype, xt_redist_msg, &
    xt_redist_p2p_aext_new, xt_redist_p2p_blocks_new, xt_redist_p2p_blocks_off_new, &
    xt_redist_p2p_ext_new, xt_redist_p2p_new, xt_redist_p2p_off_new, xt_redist_repeat_new, &
    xt_redist_s_exchange, xt_redist_s_exchange1, xt_redist_single_array_base_new, xt_reorder_none, &
    xt_reorder_recv_up, xt_reorder_send_up, xt_reorder_type_kind, xt_request, xt_request_null, &
    xt_request_test, xt_request_wait, xt_stripe, xt_xmap, xt_xmap_all2all_new, xt_xmap_c2f, &
    xt_xmap_copy, xt_xmap_delete, xt_xmap_dist_dir_intercomm_new, xt_xmap_dist_dir_new, &
    xt_xmap_f2c, xt_xmap_get_destination_ranks, xt_xmap_get_in_iterator, xt_xmap_get_max_dst_pos, &
    xt_xmap_get_max_src_pos, xt_xmap_get_num_destinations, xt_xmap_get_num_sources, &
    xt_xmap_get_out_iterator, xt_xmap_get_source_ranks, xt_xmap_intersection_ext_new, &
    xt_xmap_intersection_new, xt_xmap_intersection_pos_new, xt_xmap_iter, xt_xmap_iterator_delete, &
    xt_xmap_iterator_get_num_transfer_pos, xt_xmap_iterator_get_num_transfer_pos_ext, &
    xt_xmap_iterator_get_rank, xt_xmap_iterator_get_transfer_pos, &
    xt_xmap_iterator_get_transfer_pos_ext, xt_xmap_iterator_next, xt_xmap_reorder, xt_xmap_spread, &
    xt_xmap_update_positions
  use crosstide_legacy, only: char, xt_abort, xt_assign_id_map, xt_config_get_exchange_method, &
    xt_config_get_idxvec_autoconvert_size, xt_config_set_exchange_method, &
    xt_config_set_idxvec_autoconvert_size, xt_exchanger_id_by_name, xt_exchanger_irecv_isend, &
    xt_exchanger_irecv_isend_ddt_packed, xt_exchanger_irecv_isend_packed, xt_exchanger_irecv_send, &
    xt_exchanger_mix_isend_irecv, xt_exchanger_neigh_alltoall, xt_get_default_comm, &
    xt_mpi_comm_mark_exclusive, xt_restore_default_abort_hndl, xt_set_abort_handler, &
    xt_slice_c_loc, xt_sort_idxpos, xt_sort_index, xt_sort_int, xt_sort_permutation
  ! A config is an optional argument of the plain constructors.
  use crosstide, only: &
    xt_redist_p2p_blocks_custom_new => xt_redist_p2p_blocks_new, &
    xt_redist_p2p_blocks_off_custom_new => xt_redist_p2p_blocks_off_new, &
    xt_redist_p2p_custom_new => xt_redist_p2p_new, &
    xt_redist_p2p_off_custom_new => xt_redist_p2p_off_new, &
    xt_redist_single_array_base_custom_new => xt_redist_single_array_base_new, &
    xt_xmap_all2all_custom_new => xt_xmap_all2all_new, &
    xt_xmap_dist_dir_custom_new => xt_xmap_dist_dir_new, &
    xt_xmap_dist_dir_intercomm_custom_new => xt_xmap_dist_dir_intercomm_new
  implicit none
end module
