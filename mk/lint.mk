# `make lint` is what CI runs; `make lint ONLY='src/image/% tests/%'` checks some of the files.
ONLY ?= %
linted = $(filter $(ONLY),$(shell find $(wildcard src include runtime tests scripts examples packaging .ci) \
	-type f $(1) | sort))
FORMATTED = $(call linted,\( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' \))
SCRIPTS = $(call linted,-exec awk 'FNR == 1 && /^\043!.*sh|shellcheck shell=/ { print FILENAME } \
	{ nextfile }' {} +)
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(FORMATTED)))
EXEMPT = $(shell sed '/^\#/d' mk/lint-exempt.txt)
PYTHON = $(filter-out $(EXEMPT),$(sort $(call linted,-name '*.py') \
	$(call linted,-exec awk 'FNR == 1 && /^\043!.*python/ { print FILENAME } { nextfile }' {} +)))
TYPED = $(filter-out tests/%,$(PYTHON))
JAVASCRIPT = $(filter-out $(EXEMPT),$(call linted,\( -name '*.js' -o -name '*.[cm]js' \)))

.PHONY: lint lint-python lint-javascript lint-layers format
lint: $(TIDIED) lint-python lint-javascript lint-layers
	$(if $(FORMATTED),@clang-format --dry-run --Werror $(FORMATTED))
	$(if $(SCRIPTS),@shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS))

# mypy reads the exempt modules that a file imports, but reports nothing in them.
lint-python:
	$(if $(PYTHON),@flake8 --max-line-length 100 $(PYTHON))
	$(if $(TYPED),@MYPYPATH=scripts mypy --explicit-package-bases --scripts-are-modules \
		--check-untyped-defs --follow-imports=silent \
		--no-error-summary --cache-dir $(BUILD)/tidy/mypy $(TYPED))

# Debian keeps eslint's modules in these folders, where only its own node looks by default.
lint-javascript:
	$(if $(JAVASCRIPT),@NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix $(JAVASCRIPT))

lint-layers:
	@scripts/check-layers

format:
	@clang-format -i $(FORMATTED)

.SECONDEXPANSION:
$(BUILD)/tidy/%.ok: % .clang-tidy $(wildcard src/*/*.h src/*/*/*.h include/*/*.h runtime/*.h \
		tests/unit/*.h) | $$(GENERATED)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),-std=c11,-std=c++17) $(INCLUDES) $(TIDY_FLAGS) \
		>$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
