#!/bin/sh
# The suite of a real GPU, on the stand-in.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
use_stand_ins
sh "$top_srcdir/tests/device/suite.sh"
