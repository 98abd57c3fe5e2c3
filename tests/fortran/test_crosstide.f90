! Module crosstide.
! RANKS: 1 3 4/2
program test_crosstide
  use crosstide
  use checks
  use list_checks
  use exchange_checks
  use grid_checks
  use remap_checks
  use model_checks
  use coupling_checks
  use tile_checks
  use collective_checks
  use contradiction_checks
  implicit none
  type(xt_context) :: context

  call check(.not. xt_initialized(), "not yet initialised")
  context = xt_context_start()
  call start_checks()
  call check(scan(xt_version(), ".") > 1, "version")
  call check(index(xt_status_string(xt_err_memory), " ") > 1, "a status as text")
  call check_lists()
  call check_maps()
  call check_exchanges()
  call check_decomps()
  call check_arrays()
  call check_models()
  call check_tiles()
  call check_registry()
  call check_coupling()
  call check_mesh()
  call check_own_mesh()
  call check_remaps()
  call check_messages(context)
  call check_collectives(context)

  call catch_errors()
  call check_list_mistakes()
  call check_exchange_mistakes()
  call check_collective_mistakes(context)
  call expect_no_error()
  call check_contradictions()
  call check_model_mistakes()
  call check_tile_mistakes()
  call check_grid_mistakes()
  call check_remap_mistakes()
  call xt_set_error_handler()
  call xt_context_finish(context)
  if (.not. (xt_finalized() .and. xt_is_null(context))) error stop "not finalised"
end program
