# shellcheck shell=bash
# What .ci/run and .ci/matrix share. Each defines functions named step_NAME, and calls run_steps.
jobs=$(nproc)
passed=0 failed=0 skipped=0 broken=()
export VERBOSE=1 # print the logs of the tests that fail

# configure_in NAME OPTION...: enters a build folder of that name.
configure_in() {
  [ -f configure ] || autoreconf -i || return
  mkdir -p "build-ci/$1" && cd "build-ci/$1" || return
  shift
  [ -f Makefile ] || ../../configure --quiet --disable-static "$@"
}

build() { make -s -j"$jobs" "$@"; }

# check_only PATTERN: builds and runs the tests whose paths match that regular expression.
check_only() { build check-only ONLY="$1"; }

# count RESULT LOG: the test programs with that result.
count() { sed -n "s/^$1: \([^ ]*\)$/\1/p" "$2" | sed 's/\.sh$//' | sort -u | wc -l; }

# A step counts once, or once for each test program that it ran.
run_step() {
  local log=build-ci/$1.log start=$SECONDS status passes failures
  echo "== $1"
  ("step_$1") </dev/null 2>&1 | tee "$log"
  status=$? passes=$(count PASS "$log") failures=$(count FAIL "$log")
  if [ "$status" -eq 0 ]; then
    passed=$((passed + (passes ? passes : 1)))
  else
    passed=$((passed + passes)) failed=$((failed + (failures ? failures : 1))) broken+=("$1")
  fi
  skipped=$((skipped + $(count SKIP "$log")))
  echo "== $1 took $((SECONDS - start)) s"
}

run_steps() {
  local step
  for step; do
    declare -F "step_$step" >/dev/null || { echo "There is no step named $step" >&2 && return 2; }
  done
  mkdir -p build-ci
  # MPICH comes first, so that installing Open MPI later does not stand in for it.
  MPICC=mpicc.mpich MPIEXEC=mpiexec.mpich ./quickstart need git gcc g++ gfortran make autoconf \
    automake libtool autoconf-archive pkg-config mpich libmpich-dev check libmpfr-dev || return
  for step; do run_step "$step"; done
  [ "$failed" -eq 0 ] || echo "Failed steps: ${broken[*]}"
  [ "$skipped" -eq 0 ] || echo "$skipped tests were skipped"
  echo "$passed passed, $failed failed"
  [ "$failed" -eq 0 ]
}
