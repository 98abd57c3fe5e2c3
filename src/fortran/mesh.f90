!> Halos of unstructured meshes: mesh.h.
module crosstide_mesh
  use crosstide_types
  implicit none

  interface
    type(xt_mesh) function xt_mesh_new(cells, num_neighbours, neighbours, depth, datatype, comm) &
      bind(c, name="f_xt_mesh_new")
      import
      type(*), intent(in) :: cells(..), num_neighbours(..), neighbours(..), datatype, comm
      integer(c_int), value :: depth
    end function

    subroutine xt_mesh_delete(mesh) bind(c, name="f_xt_mesh_delete")
      import
      type(xt_mesh), intent(inout) :: mesh(..)
    end subroutine

    integer(c_int) function xt_mesh_get_depth(mesh) bind(c)
      import
      type(xt_mesh), value :: mesh
    end function

    integer(c_int) function xt_mesh_get_ring_size(mesh, ring) bind(c)
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: ring
    end function

    integer(c_int) function xt_mesh_get_halo_size(mesh, num_rings) bind(c)
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
    end function

    subroutine xt_mesh_get_halo_cells(mesh, num_rings, cells) &
      bind(c, name="f_xt_mesh_get_halo_cells")
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
      type(*), intent(inout) :: cells(..)
    end subroutine

    subroutine xt_mesh_get_positions(mesh, cells, positions) bind(c, name="f_xt_mesh_get_positions")
      import
      type(xt_mesh), value :: mesh
      type(*), intent(in) :: cells(..)
      integer(c_int), intent(inout) :: positions(..)
    end subroutine

    subroutine xt_mesh_exchange(mesh, num_rings, field) bind(c, name="f_xt_mesh_exchange")
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
      type(*), intent(inout) :: field(..)
    end subroutine

    type(xt_redist) function xt_mesh_get_redist(mesh, num_rings) bind(c)
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
    end function

    type(xt_xmap) function xt_mesh_xmap_new(mesh, num_rings) bind(c)
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
    end function

    type(xt_redist) function xt_mesh_redist_new(mesh, num_rings, datatype) &
      bind(c, name="f_xt_mesh_redist_new")
      import
      type(xt_mesh), value :: mesh
      integer(c_int), value :: num_rings
      type(*), intent(in) :: datatype
    end function
  end interface

end module
