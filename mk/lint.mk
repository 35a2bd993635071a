# `make lint` is what CI runs; `make lint ONLY='src/image/% tests/%'` checks some of the files.
ONLY ?= %
linted = $(filter $(ONLY),$(shell find $(wildcard src include runtime tests scripts examples packaging .ci) \
	-type f $(1) | sort))
FORMATTED = $(call linted,\( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' \))
SCRIPTS = $(call linted,-exec awk 'FNR == 1 && /^\#!.*sh|shellcheck shell=/ { print FILENAME } \
	{ nextfile }' {} +)
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(FORMATTED)))

.PHONY: lint format
lint: $(TIDIED)
	$(if $(FORMATTED),@clang-format --dry-run --Werror $(FORMATTED))
	$(if $(SCRIPTS),@shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS))

format:
	@clang-format -i $(FORMATTED)

.SECONDEXPANSION:
$(BUILD)/tidy/%.ok: % .clang-tidy $(wildcard src/*/*.h src/*/*/*.h include/*/*.h runtime/*.h) | $$(GENERATED)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),-std=c11,-std=c++17) $(INCLUDES) $(TIDY_FLAGS) \
		>$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
