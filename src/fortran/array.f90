!> Bordered arrays: array.h.
module crosstide_array
  use crosstide_types
  implicit none

  enum, bind(c)
    enumerator :: xt_fold_none, xt_fold_t_pivot, xt_fold_f_pivot
    enumerator :: xt_seam_keep = 0, xt_seam_copy, xt_seam_mean
    enumerator :: xt_tree_auto = 0, xt_tree_flat, xt_tree_binomial
    enumerator :: xt_all_ranks = -3
  end enum

  interface
    type(xt_layout) function xt_layout_new(decomp, datatype, borders, order, allocated, config) &
      bind(c, name="f_xt_layout_new")
      import
      type(xt_decomp), value :: decomp
      type(*), intent(in) :: datatype
      integer(c_int), intent(in), optional :: borders(:), order(:), allocated(:)
      type(xt_config), intent(in), optional :: config
    end function

    subroutine xt_layout_delete(layout) bind(c, name="f_xt_layout_delete")
      import
      type(xt_layout), intent(inout) :: layout(..)
    end subroutine

    integer(c_int) function xt_layout_get_ndims(layout) bind(c)
      import
      type(xt_layout), value :: layout
    end function

    integer(c_int64_t) function xt_layout_get_size(layout) bind(c)
      import
      type(xt_layout), value :: layout
    end function

    integer(c_int64_t) function xt_layout_get_element_size(layout) bind(c)
      import
      type(xt_layout), value :: layout
    end function

    integer(c_int) function xt_layout_get_num_sums(layout) bind(c)
      import
      type(xt_layout), value :: layout
    end function

    subroutine xt_layout_get_allocated(layout, allocated) bind(c, name="f_xt_layout_get_allocated")
      import
      type(xt_layout), value :: layout
      integer(c_int), intent(inout) :: allocated(:)
    end subroutine

    subroutine xt_layout_get_strides(layout, strides) bind(c, name="f_xt_layout_get_strides")
      import
      type(xt_layout), value :: layout
      type(*), intent(inout) :: strides(..)
    end subroutine

    integer(c_int64_t) function xt_layout_get_offset(layout, local, block) &
      bind(c, name="f_xt_layout_get_offset")
      import
      type(xt_layout), value :: layout
      integer(c_int), intent(in) :: local(:)
      integer(c_int), intent(in), optional :: block
    end function

    !> The optional arguments are the members of C's Xt_halo_spec.
    type(xt_redist) function xt_halo_new(layout, periodic, depth, skip_corners, fold, stagger, &
      is_vector, seam) bind(c, name="f_xt_halo_new")
      import
      type(xt_layout), value :: layout
      type(*), intent(in), optional :: periodic(..), skip_corners(..), is_vector(..)
      integer(c_int), intent(in), optional :: depth(:), fold, stagger(:), seam
    end function

    type(xt_redist) function xt_gather_new(layout, root, with_borders) &
      bind(c, name="f_xt_gather_new")
      import
      type(xt_layout), value :: layout
      integer(c_int), value :: root
      type(*), intent(in), optional :: with_borders(..)
    end function

    type(xt_redist) function xt_scatter_new(layout, root, with_borders) &
      bind(c, name="f_xt_scatter_new")
      import
      type(xt_layout), value :: layout
      integer(c_int), value :: root
      type(*), intent(in), optional :: with_borders(..)
    end function

    type(xt_redist) function xt_transpose_new(src, dst) bind(c)
      import
      type(xt_layout), value :: src, dst
    end function

    type(xt_tree) function xt_tree_gather_new(layout, root, with_borders, shape) &
      bind(c, name="f_xt_tree_gather_new")
      import
      type(xt_layout), value :: layout
      integer(c_int), value :: root
      type(*), intent(in), optional :: with_borders(..)
      integer(c_int), intent(in), optional :: shape
    end function

    type(xt_tree) function xt_tree_scatter_new(layout, root, with_borders, shape) &
      bind(c, name="f_xt_tree_scatter_new")
      import
      type(xt_layout), value :: layout
      integer(c_int), value :: root
      type(*), intent(in), optional :: with_borders(..)
      integer(c_int), intent(in), optional :: shape
    end function

    subroutine xt_tree_run(tree, src_data, dst_data) bind(c, name="f_xt_tree_run")
      import
      type(xt_tree), value :: tree
      type(*), intent(in), optional :: src_data(..)
      type(*), intent(inout), optional :: dst_data(..)
    end subroutine

    integer(c_int) function xt_tree_get_shape(tree) bind(c)
      import
      type(xt_tree), value :: tree
    end function

    subroutine xt_tree_get_bytes(tree, src_bytes, dst_bytes) bind(c)
      import
      type(xt_tree), value :: tree
      integer(c_int64_t), intent(out) :: src_bytes, dst_bytes
    end subroutine

    subroutine xt_tree_delete(tree) bind(c, name="f_xt_tree_delete")
      import
      type(xt_tree), intent(inout) :: tree(..)
    end subroutine

    !> `mask_ndims` is the rank of the mask by default.
    subroutine xt_layout_sum_exact(layout, field, sums, mask, mask_ndims) &
      bind(c, name="f_xt_layout_sum_exact")
      import
      type(xt_layout), value :: layout
      type(*), intent(in) :: field(..)
      real(c_double), intent(inout) :: sums(..)
      type(*), intent(in), optional :: mask(..)
      integer(c_int), intent(in), optional :: mask_ndims
    end subroutine
  end interface

end module
