!> Distributions and decompositions: distribution.h and decomp.h.
module crosstide_decomp
  use crosstide_types
  use crosstide_text, only: from_c
  implicit none
  private :: from_c

  enum, bind(c)
    enumerator :: xt_max_dims = 7, xt_no_rank = -2
    enumerator :: xt_dist_whole = 0, xt_dist_block, xt_dist_balanced, xt_dist_sizes, &
      xt_dist_cyclic, xt_dist_cyclic_bound
  end enum

  interface
    type(xt_distribution) function xt_distribution_new(kinds, element_size, arguments, &
      block_sizes) bind(c, name="f_xt_distribution_new")
      import
      integer(c_int), intent(in) :: kinds(:)
      integer(c_int), intent(in), optional :: element_size, arguments(:), block_sizes(:)
    end function

    type(xt_distribution) function xt_distribution_parse(encoding) &
      bind(c, name="f_xt_distribution_parse")
      import
      character(kind=c_char, len=*), intent(in) :: encoding
    end function

    subroutine xt_distribution_delete(distribution) bind(c, name="f_xt_distribution_delete")
      import
      type(xt_distribution), intent(inout) :: distribution(..)
    end subroutine

    integer(c_int) function xt_distribution_get_ndims(distribution) bind(c)
      import
      type(xt_distribution), value :: distribution
    end function

    integer(c_int) function xt_distribution_get_element_size(distribution) bind(c)
      import
      type(xt_distribution), value :: distribution
    end function

    integer(c_int) function xt_distribution_get_kind(distribution, dim) bind(c)
      import
      type(xt_distribution), value :: distribution
      integer(c_int), value :: dim
    end function

    integer(c_int) function xt_distribution_get_chunk(distribution, dim) bind(c)
      import
      type(xt_distribution), value :: distribution
      integer(c_int), value :: dim
    end function

    integer(c_int) function xt_distribution_get_num_blocks(distribution, dim) bind(c)
      import
      type(xt_distribution), value :: distribution
      integer(c_int), value :: dim
    end function

    integer(c_int) function xt_distribution_get_block_size(distribution, dim, block) bind(c)
      import
      type(xt_distribution), value :: distribution
      integer(c_int), value :: dim, block
    end function

    subroutine xt_distribution_print(distribution, unit) bind(c, name="f_xt_distribution_print")
      import
      type(xt_distribution), value :: distribution
      integer(c_int), intent(in), optional :: unit
    end subroutine

    type(xt_decomp) function xt_decomp_new(sizes, distribution, comm, process_grid) &
      bind(c, name="f_xt_decomp_new")
      import
      type(*), intent(in) :: sizes(..), comm
      character(kind=c_char, len=*), intent(in) :: distribution
      integer(c_int), intent(in), optional :: process_grid(:)
    end function

    type(xt_decomp) function xt_decomp_bind_new(distribution, sizes, comm, chunks, process_grid) &
      bind(c, name="f_xt_decomp_bind_new")
      import
      type(xt_distribution), value :: distribution
      type(*), intent(in) :: sizes(..), comm
      integer(c_int), intent(in), optional :: chunks(:), process_grid(:)
    end function

    type(xt_decomp) function xt_decomp_blocks_new(sizes, block_sizes, block_ranks, comm) &
      bind(c, name="f_xt_decomp_blocks_new")
      import
      type(*), intent(in) :: sizes(..), comm
      integer(c_int), intent(in) :: block_sizes(:), block_ranks(..)
    end function

    integer(c_int) function xt_decomp_deal_blocks(sizes, block_sizes, num_ranks, block_ranks, &
      mask) bind(c, name="f_xt_decomp_deal_blocks")
      import
      type(*), intent(in) :: sizes(..)
      integer(c_int), intent(in) :: block_sizes(:)
      integer(c_int), value :: num_ranks
      integer(c_int), intent(inout) :: block_ranks(..)
      type(*), intent(in), optional :: mask(..)
    end function

    type(xt_decomp) function xt_decomp_idxlist_new(idxlist, comm) &
      bind(c, name="f_xt_decomp_idxlist_new")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: comm
    end function

    subroutine xt_decomp_delete(decomp) bind(c, name="f_xt_decomp_delete")
      import
      type(xt_decomp), intent(inout) :: decomp(..)
    end subroutine

    integer(c_int) function xt_decomp_get_ndims(decomp) bind(c)
      import
      type(xt_decomp), value :: decomp
    end function

    subroutine xt_decomp_get_sizes(decomp, sizes) bind(c, name="f_xt_decomp_get_sizes")
      import
      type(xt_decomp), value :: decomp
      type(*), intent(inout) :: sizes(..)
    end subroutine

    subroutine xt_decomp_get_process_grid(decomp, process_grid) &
      bind(c, name="f_xt_decomp_get_process_grid")
      import
      type(xt_decomp), value :: decomp
      integer(c_int), intent(inout) :: process_grid(:)
    end subroutine

    integer(c_int) function xt_decomp_get_num_blocks(decomp) bind(c)
      import
      type(xt_decomp), value :: decomp
    end function

    integer(c_int64_t) function xt_decomp_get_num_points(decomp) bind(c)
      import
      type(xt_decomp), value :: decomp
    end function

    subroutine xt_decomp_get_local_extents(decomp, extents, starts, block) &
      bind(c, name="f_xt_decomp_get_local_extents")
      import
      type(xt_decomp), value :: decomp
      integer(c_int), intent(inout) :: extents(:)
      type(*), intent(inout), optional :: starts(..)
      integer(c_int), intent(in), optional :: block
    end subroutine

    integer(c_int) function xt_decomp_get_owner(decomp, global) &
      bind(c, name="f_xt_decomp_get_owner")
      import
      type(xt_decomp), value :: decomp
      type(*), intent(in) :: global(..)
    end function

    integer(c_int) function xt_decomp_global_to_local(decomp, global, local, block) &
      bind(c, name="f_xt_decomp_global_to_local")
      import
      type(xt_decomp), value :: decomp
      type(*), intent(in) :: global(..)
      integer(c_int), intent(inout) :: local(:)
      integer(c_int), intent(inout), optional :: block
    end function

    subroutine xt_decomp_local_to_global(decomp, local, global, block) &
      bind(c, name="f_xt_decomp_local_to_global")
      import
      type(xt_decomp), value :: decomp
      integer(c_int), intent(in) :: local(:)
      type(*), intent(inout) :: global(..)
      integer(c_int), intent(in), optional :: block
    end subroutine

    type(xt_idxlist) function xt_decomp_get_idxlist(decomp) bind(c)
      import
      type(xt_decomp), value :: decomp
    end function

    subroutine xt_decomp_print(decomp, unit) bind(c, name="f_xt_decomp_print")
      import
      type(xt_decomp), value :: decomp
      integer(c_int), intent(in), optional :: unit
    end subroutine

    type(xt_xmap) function xt_xmap_decomp_new(src, dst) bind(c)
      import
      type(xt_decomp), value :: src, dst
    end function
  end interface

contains

  function xt_distribution_encode(distribution) result(encoding)
    type(xt_distribution), intent(in) :: distribution
    character(len=:), allocatable :: encoding
    interface
      type(c_ptr) function encode(distribution) bind(c, name="xt_distribution_encode")
        import
        type(xt_distribution), value :: distribution
      end function
    end interface
    call from_c(encode(distribution), encoding)
  end function

  logical function xt_distribution_matches(distribution, encoding)
    type(xt_distribution), intent(in) :: distribution
    character(len=*), intent(in) :: encoding
    interface
      integer(c_int) function matches(distribution, encoding) &
        bind(c, name="f_xt_distribution_matches")
        import
        type(xt_distribution), value :: distribution
        character(kind=c_char, len=*), intent(in) :: encoding
      end function
    end interface
    xt_distribution_matches = matches(distribution, encoding) > 0
  end function

end module
