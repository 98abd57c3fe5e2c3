EXTRA_DIST += docs/replay.md
EXTRA_DIST += docs/collectives.md

EXTRA_DIST += docs/own-map.md
EXTRA_DIST += docs/grids.md
EXTRA_DIST += docs/fortran.md docs/from-yaxt.md
