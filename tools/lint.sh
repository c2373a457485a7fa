#!/bin/sh
# Style checks on all code, and static analysis of the package's source. Every check runs, and any
# finding fails. Usage: lint.sh TARBALL, with that tarball installed in out/lib.
set -u
tarball=$1
jobs=$(getconf _NPROCESSORS_ONLN)
failed=

step() {
  echo "== $1"
  "$1" || failed="$failed $1"
}

cpp_files() {
  find "$@" \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp | sort
}

lintr() {
  Rscript tools/lint.R
}

clang_format() {
  cpp_files src tests bench tools | xargs clang-format --dry-run --Werror
}

# Other projects' headers are system headers, so that only our own code is judged.
flags="-std=c++17 -DNDEBUG -Wall -Wextra -pedantic -Isrc
  $(sed -n 's/^PKG_CPPFLAGS = //p' src/Makevars)
  $(Rscript -e 'linked <- trimws(sub("[(].*", "", strsplit(read.dcf("DESCRIPTION", "LinkingTo"), ",")[[1]]))' \
    -e 'cat(paste0("-isystem", c(R.home("include"), file.path(find.package(linked), "include"))))')"

# Reading Eigen and Rcpp takes most of the time, so the sources of a folder are read as one. Under
# this name clang's analyser follows the included sources too. A file of kernels must stand alone.
units() {
  rm -rf out/units
  mkdir -p out/units
  for file in $(cpp_files src | grep '\.cpp$'); do
    unit=$(dirname "$file")
    ! grep -q for_each_isa "$file" || unit=$file
    echo "#include \"$PWD/$file\"  // NOLINT(bugprone-suspicious-include)" \
      >>"out/units/UnifiedSource-$(echo "$unit" | tr / -).cpp"
  done
  ls -S out/units/*.cpp
}

# shellcheck disable=SC2086
compiler_warnings() {
  units | xargs -P "$jobs" -n 1 g++ -fsyntax-only -Werror -Wno-subobject-linkage $flags
}

# shellcheck disable=SC2086
clang_tidy() {
  units | xargs -P "$jobs" -I {} clang-tidy --quiet {} -- $flags
}

r_cmd_check() {
  mkdir -p out/analysis
  _R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_PKG_SIZES_=false R CMD check --install=skip \
    --library=out/lib --no-tests --no-manual --ignore-vignettes --output=out/analysis "$tarball"
  log=out/analysis/copulanet.Rcheck/00check.log
  # Two notes are no fault of the code: a suggested package is absent; RcppParallel needs GNU make.
  grep -q '^Status:' $log &&
    ! grep -E '^\* .* (NOTE|WARNING|ERROR)$' $log |
    grep -Ev '(package dependencies|GNU extensions in Makefiles) \.\.\. NOTE'
}

step lintr
step clang_format
step compiler_warnings
step clang_tidy
step r_cmd_check
[ -z "$failed" ] || { echo "Failed:$failed"; exit 1; }
