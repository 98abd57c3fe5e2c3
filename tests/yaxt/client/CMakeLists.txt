# A client of the installed CMake package; check_install.sh copies the examples beside it.
cmake_minimum_required(VERSION 3.18)
project(client C Fortran)
find_package(Crosstide 1.0 REQUIRED COMPONENTS Fortran)

add_executable(coupled coupled.c)
target_link_libraries(coupled Crosstide::crosstide)
add_executable(coupled_fortran coupled_fortran.f90)
target_link_libraries(coupled_fortran Crosstide::fortran)

if(Crosstide_netcdf_FOUND)
  add_executable(remap_fortran remap_fortran.f90)
  target_link_libraries(remap_fortran Crosstide::netcdf_fortran)
endif()
