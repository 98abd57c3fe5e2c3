!> All of Crosstide. Each file in api/ lists procedures, and names the header that documents them.
module crosstide
  use crosstide_types
  use crosstide_common
  use crosstide_user_xmap, only: xt_user_xmap
  use crosstide_procedures
  implicit none
end module
