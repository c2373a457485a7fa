# Each target installs what it needs. The package under test goes to out/lib.
.PHONY: demo test install lint check sanitize vignettes slurm clean

NEED := sh tools/install-deps.sh
LIBRARY := $(CURDIR)/out/lib
RSCRIPT := R_LIBS="$(LIBRARY)$${R_LIBS:+:$$R_LIBS}" Rscript
PARALLEL := MAKEFLAGS=-j$(shell getconf _NPROCESSORS_ONLN)
INSTALL := $(PARALLEL) R CMD INSTALL
VERSION := $(shell sed -n 's/^Version: //p' DESCRIPTION)
TARBALL := out/copulanet_$(VERSION).tar.gz
SOURCES := DESCRIPTION NAMESPACE $(shell find R src man -type f ! -name '*.o' ! -name '*.so')

demo: out/installed
	$(NEED) Ac3net longitudinal
	$(RSCRIPT) tools/demo.R out/demo

# FILTER=input runs the test files whose names match.
test: out/installed
	$(NEED) --suggests testthat
	$(RSCRIPT) tools/run-tests.R $(FILTER)

# Building the vignettes compiles the package once more, so only this tarball and check's have them.
install:
	$(NEED) --apt pandoc
	$(NEED) --user-library knitr rmarkdown
	mkdir -p out/install
	cd out/install && $(PARALLEL) R CMD build ../..
	$(INSTALL) out/install/copulanet_$(VERSION).tar.gz

lint: out/installed
	$(NEED) --apt clang-format clang-tidy
	$(NEED) lintr cyclocomp testthat
	R_LIBS="$(LIBRARY)$${R_LIBS:+:$$R_LIBS}" sh tools/lint.sh $(TARBALL)

check:
	$(NEED) --apt pandoc qpdf
	$(NEED) --suggests testthat knitr rmarkdown
	mkdir -p out/check
	cd out/check && R CMD build ../.. && _R_CHECK_FORCE_SUGGESTS_=false \
	  R CMD check --as-cran --no-manual copulanet_$(VERSION).tar.gz
	! grep -E '^Status:.*(WARNING|ERROR)' out/check/copulanet.Rcheck/00check.log

sanitize: $(TARBALL)
	$(NEED) testthat
	sh tools/sanitize.sh address $(TARBALL) $(FILTER)
	sh tools/sanitize.sh thread $(TARBALL)

# Needs COPULANET_DATA. ONLY=name knits vignettes/name.Rmd.orig alone.
vignettes: out/installed
	$(NEED) --suggests knitr
	cd vignettes && for source in $(or $(ONLY),*).Rmd.orig; do \
	  $(RSCRIPT) -e "knitr::opts_chunk\$$set(error = FALSE); knitr::knit('$$source', '$${source%.orig}')" \
	    || exit 1; \
	done

slurm: out/installed
	$(NEED) --apt slurm-wlm munge r-bioc-biocparallel r-cran-batchtools
	R_LIBS="$(LIBRARY)$${R_LIBS:+:$$R_LIBS}" sh tools/slurm/run.sh

clean:
	rm -rf out

# Built from a tarball, so that objects left in src/ by pkgload (at -O0) are never picked up.
$(TARBALL): $(SOURCES)
	$(NEED)
	mkdir -p out
	cd out && R CMD build --no-build-vignettes ..

# `make lint` reads the symbol tables. Debugging information would nearly double the time.
out/installed: $(TARBALL)
	mkdir -p "$(LIBRARY)"
	_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_=true $(PARALLEL)" CXX17FLAGS=-O2" \
	  R CMD INSTALL --library="$(LIBRARY)" $(TARBALL)
	touch $@
