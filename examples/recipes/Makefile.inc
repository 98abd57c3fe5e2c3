# The programs of docs/recipes.md.
if FORTRAN_F08
recipes = examples/recipes/esmf examples/recipes/fv3 examples/recipes/mct examples/recipes/mpas \
  examples/recipes/oasis examples/recipes/ocean
noinst_PROGRAMS += $(recipes)
recipe_objects = $(addsuffix .$(OBJEXT),$(recipes))
$(recipe_objects): src/fortran/yaxt.lo
examples_recipes_esmf_SOURCES = examples/recipes/esmf.f90
examples_recipes_esmf_LDADD = $(fortran_libs)
examples_recipes_fv3_SOURCES = examples/recipes/fv3.f90
examples_recipes_fv3_LDADD = $(fortran_libs)
examples_recipes_mct_SOURCES = examples/recipes/mct.f90
examples_recipes_mct_LDADD = $(fortran_libs)
examples_recipes_mpas_SOURCES = examples/recipes/mpas.f90
examples_recipes_mpas_LDADD = $(fortran_libs)
examples_recipes_oasis_SOURCES = examples/recipes/oasis.f90
examples_recipes_oasis_LDADD = $(fortran_libs)
examples_recipes_ocean_SOURCES = examples/recipes/ocean.f90
examples_recipes_ocean_LDADD = $(fortran_libs)
endif
