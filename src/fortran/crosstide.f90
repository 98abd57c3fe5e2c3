!> All of Crosstide. The files in api/ list the procedures.
module crosstide
  use crosstide_types
  use crosstide_common
  use crosstide_user_xmap, only: xt_user_xmap
  use crosstide_procedures
  implicit none
end module
