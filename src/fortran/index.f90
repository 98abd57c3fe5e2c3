!> Index lists: idxlist.h. Indices, and the counts that may go with arrays, are of any integer kind.
module crosstide_index
  use crosstide_types
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer
  implicit none
  private
  public :: xt_modifier, xt_idxempty_new, xt_idxvec_new, xt_idxstripes_new, &
    xt_idxvec_from_stripes_new, xt_idxstripes_from_idxlist_new, xt_idxfsection_new, &
    xt_idxlist_collection_new, xt_idxlist_copy, xt_idxlist_get_intersection, xt_idxlist_delete, &
    xt_idxlist_get_uid, xt_idxlist_get_num_indices, xt_idxlist_get_min_index, &
    xt_idxlist_get_max_index, xt_idxlist_get_indices, xt_idxlist_get_index_stripes, &
    xt_idxlist_get_positions_of_indices, xt_idxlist_get_positions_of_indices_off, &
    xt_idxlist_get_pack_size, xt_idxlist_pack, xt_idxlist_unpack, xt_idxlist_print, &
    xt_idxsection_new, xt_idxmod_new, xt_idxlist_get_indices_at_positions, &
    xt_idxlist_get_pos_exts_of_index_stripes, xt_idxlist_get_indices_const, &
    xt_idxlist_get_index_at_position, xt_idxlist_get_position_of_index, &
    xt_idxlist_get_position_of_index_off, xt_idxlist_get_bounding_box

  type, bind(c) :: xt_modifier
    type(xt_idxlist) :: extract, subst
    integer(c_int) :: mask
  end type

  integer(xt_int_kind), target :: no_indices(0)

  interface
    type(xt_idxlist) function xt_idxempty_new() bind(c)
      import
    end function

    type(xt_idxlist) function xt_idxvec_new(idxvec, num_indices) bind(c, name="f_xt_idxvec_new")
      import
      type(*), intent(in) :: idxvec(..)
      type(*), intent(in), optional :: num_indices(..)
    end function

    type(xt_idxlist) function xt_idxstripes_new(stripes, num_stripes) &
      bind(c, name="f_xt_idxstripes_new")
      import
      type(xt_stripe), intent(in) :: stripes(..)
      type(*), intent(in), optional :: num_stripes(..)
    end function

    type(xt_idxlist) function xt_idxvec_from_stripes_new(stripes, num_stripes) &
      bind(c, name="f_xt_idxvec_from_stripes_new")
      import
      type(xt_stripe), intent(in) :: stripes(..)
      type(*), intent(in), optional :: num_stripes(..)
    end function

    type(xt_idxlist) function xt_idxstripes_from_idxlist_new(idxlist_src) bind(c)
      import
      type(xt_idxlist), value :: idxlist_src
    end function

    !> xt_idxsection_new with the first dimension fastest, and `local_start` counted from 1.
    type(xt_idxlist) function xt_idxfsection_new(start, global_size, local_size, local_start) &
      bind(c, name="f_xt_idxfsection_new")
      import
      type(*), intent(in) :: start(..), global_size(..), local_size(..), local_start(..)
    end function

    type(xt_idxlist) function xt_idxlist_collection_new(idxlists) &
      bind(c, name="f_xt_idxlist_collection_new")
      import
      type(xt_idxlist), intent(in) :: idxlists(..)
    end function

    type(xt_idxlist) function xt_idxlist_copy(idxlist) bind(c)
      import
      type(xt_idxlist), value :: idxlist
    end function

    type(xt_idxlist) function xt_idxlist_get_intersection(idxlist_src, idxlist_dst, config) &
      bind(c, name="f_xt_idxlist_get_intersection")
      import
      type(xt_idxlist), value :: idxlist_src, idxlist_dst
      type(xt_config), intent(in), optional :: config
    end function

    subroutine xt_idxlist_delete(idxlist) bind(c, name="f_xt_idxlist_delete")
      import
      type(xt_idxlist), intent(inout) :: idxlist(..)
    end subroutine

    integer(c_int64_t) function xt_idxlist_get_uid(idxlist) bind(c)
      import
      type(xt_idxlist), value :: idxlist
    end function

    integer(c_int) function xt_idxlist_get_num_indices(idxlist) bind(c)
      import
      type(xt_idxlist), value :: idxlist
    end function

    integer(c_int64_t) function xt_idxlist_get_min_index(idxlist) bind(c)
      import
      type(xt_idxlist), value :: idxlist
    end function

    integer(c_int64_t) function xt_idxlist_get_max_index(idxlist) bind(c)
      import
      type(xt_idxlist), value :: idxlist
    end function

    subroutine xt_idxlist_get_indices(idxlist, indices) bind(c, name="f_xt_idxlist_get_indices")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(inout) :: indices(..)
    end subroutine

    !> `stripes` stays unallocated for an empty list.
    subroutine xt_idxlist_get_index_stripes(idxlist, stripes) &
      bind(c, name="f_xt_idxlist_get_index_stripes")
      import
      type(xt_idxlist), value :: idxlist
      type(xt_stripe), allocatable, intent(out) :: stripes(:)
    end subroutine

    integer(c_int) function find(idxlist, idx, position, offset) &
      bind(c, name="f_xt_idxlist_get_position_of_index")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: idx(..)
      integer(c_int), intent(out) :: position
      integer(c_int), intent(in), optional :: offset
    end function

    integer(c_int) function xt_idxlist_get_positions_of_indices(idxlist, indices, positions, &
      single_match_only) bind(c, name="f_xt_idxlist_get_positions_of_indices")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: indices(..), single_match_only(..)
      type(*), intent(inout) :: positions(..)
    end function

    integer(c_int) function xt_idxlist_get_positions_of_indices_off(idxlist, indices, positions, &
      offsets) bind(c, name="f_xt_idxlist_get_positions_of_indices_off")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: indices(..), offsets(..)
      type(*), intent(inout) :: positions(..)
    end function

    integer(c_int) function xt_idxlist_get_pack_size(idxlist, comm) &
      bind(c, name="f_xt_idxlist_get_pack_size")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: comm
    end function

    subroutine xt_idxlist_pack(idxlist, buffer, buffer_size, position, comm) &
      bind(c, name="f_xt_idxlist_pack")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(inout) :: buffer(..)
      integer(c_int), value :: buffer_size
      integer(c_int), intent(inout) :: position
      type(*), intent(in) :: comm
    end subroutine

    subroutine xt_idxlist_unpack(idxlist, buffer, buffer_size, position, comm) &
      bind(c, name="f_xt_idxlist_unpack")
      import
      type(xt_idxlist), intent(out) :: idxlist
      type(*), intent(in) :: buffer(..), comm
      integer(c_int), value :: buffer_size
      integer(c_int), intent(inout) :: position
    end subroutine

    subroutine xt_idxlist_print(idxlist, unit) bind(c, name="f_xt_idxlist_print")
      import
      type(xt_idxlist), value :: idxlist
      integer(c_int), intent(in), optional :: unit
    end subroutine
  end interface

  interface xt_idxsection_new
    type(xt_idxlist) function section_new(start, global_size, local_size, local_start) &
      bind(c, name="f_xt_idxsection_new")
      import
      type(*), intent(in) :: start(..), global_size(..), local_size(..), local_start(..)
    end function

    type(xt_idxlist) function section_new_n(start, num_dimensions, global_size, local_size, &
      local_start) bind(c, name="f_xt_idxsection_new_n")
      import
      type(*), intent(in), dimension(..) :: start, num_dimensions, global_size, local_size, &
        local_start
    end function
  end interface

  interface xt_idxmod_new
    type(xt_idxlist) function mod_new(patch, modifier, mstate) bind(c, name="f_xt_idxmod_new")
      import
      type(xt_idxlist), value :: patch
      type(xt_modifier), intent(in) :: modifier(..)
      integer(c_int), intent(inout), optional :: mstate(:)
    end function

    type(xt_idxlist) function mod_new_n(patch, modifier, num_modifier, mstate) &
      bind(c, name="f_xt_idxmod_new_n")
      import
      type(xt_idxlist), value :: patch
      type(xt_modifier), intent(in) :: modifier(..)
      integer(c_int), intent(in) :: num_modifier
      integer(c_int), intent(inout), optional :: mstate(..)
    end function
  end interface

  interface xt_idxlist_get_indices_at_positions
    integer(c_int) function indices_at(idxlist, positions, indices, undef_idx) &
      bind(c, name="f_xt_idxlist_get_indices_at_positions")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: positions(..), undef_idx(..)
      type(*), intent(inout) :: indices(..)
    end function

    integer(c_int) function indices_at_n(idxlist, positions, num_pos, indices, undef_idx) &
      bind(c, name="f_xt_idxlist_get_indices_at_positions_n")
      import
      type(xt_idxlist), value :: idxlist
      type(*), intent(in) :: positions(..), num_pos(..), undef_idx(..)
      type(*), intent(inout) :: indices(..)
    end function
  end interface

  !> `pos_ext` stays unallocated if no position is found.
  interface xt_idxlist_get_pos_exts_of_index_stripes
    integer(c_int) function extents_of(idxlist, stripes, pos_ext, single_match_only) &
      bind(c, name="f_xt_idxlist_get_pos_exts_of_index_stripes")
      import
      type(xt_idxlist), value :: idxlist
      type(xt_stripe), intent(in) :: stripes(..)
      type(xt_pos_ext), allocatable, intent(out) :: pos_ext(:)
      type(*), intent(in) :: single_match_only(..)
    end function

    integer(c_int) function extents_of_n(idxlist, num_stripes, stripes, num_ext, pos_ext, &
      single_match_only) bind(c, name="f_xt_idxlist_get_pos_exts_of_index_stripes_n")
      import
      type(xt_idxlist), value :: idxlist
      integer(c_int), value :: num_stripes
      type(xt_stripe), intent(in) :: stripes(..)
      integer(c_int), intent(out) :: num_ext
      type(xt_pos_ext), allocatable, intent(out) :: pos_ext(:)
      type(*), intent(in) :: single_match_only(..)
    end function
  end interface

contains

  function xt_idxlist_get_indices_const(idxlist) result(indices)
    type(xt_idxlist), intent(in) :: idxlist
    integer(xt_int_kind), pointer :: indices(:)
    type(c_ptr) :: address
    interface
      type(c_ptr) function get(idxlist) bind(c, name="xt_idxlist_get_indices_const")
        import
        type(xt_idxlist), value :: idxlist
      end function
    end interface
    address = get(idxlist)
    indices => no_indices
    if (c_associated(address)) &
      call c_f_pointer(address, indices, [xt_idxlist_get_num_indices(idxlist)])
  end function

  logical function xt_idxlist_get_index_at_position(idxlist, position, idx) result(outside)
    type(xt_idxlist), intent(in) :: idxlist
    integer, intent(in) :: position
    type(*), intent(inout) :: idx(..)
    interface
      integer(c_int) function index_at(idxlist, position, idx) &
        bind(c, name="f_xt_idxlist_get_index_at_position")
        import
        type(xt_idxlist), value :: idxlist
        integer(c_int), value :: position
        type(*), intent(inout) :: idx(..)
      end function
    end interface
    outside = index_at(idxlist, position, idx) /= 0
  end function

  logical function xt_idxlist_get_position_of_index(idxlist, idx, position) result(not_found)
    type(xt_idxlist), intent(in) :: idxlist
    type(*), intent(in) :: idx(..)
    integer, intent(out) :: position
    not_found = find(idxlist, idx, position) /= 0
  end function

  logical function xt_idxlist_get_position_of_index_off(idxlist, idx, position, offset) &
    result(not_found)
    type(xt_idxlist), intent(in) :: idxlist
    type(*), intent(in) :: idx(..)
    integer, intent(out) :: position
    integer, intent(in) :: offset
    not_found = find(idxlist, idx, position, offset) /= 0
  end function

  function xt_idxlist_get_bounding_box(idxlist, global_size, global_start_index) result(bounds)
    type(xt_idxlist), intent(in) :: idxlist
    type(*), intent(in) :: global_size(..), global_start_index(..)
    type(xt_bounds) :: bounds(size(global_size))
    interface
      subroutine get_box(idxlist, global_size, global_start_index, bounds) &
        bind(c, name="f_xt_idxlist_get_bounding_box")
        import
        type(xt_idxlist), value :: idxlist
        type(*), intent(in) :: global_size(..), global_start_index(..)
        type(xt_bounds), intent(inout) :: bounds(*)
      end subroutine
    end interface
    bounds = xt_bounds(0, 0)
    call get_box(idxlist, global_size, global_start_index, bounds)
  end function

end module
