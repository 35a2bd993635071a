# The programs of tests/unit, which call the library's internal functions. tests/unit-NAME.sh runs
# each as part of `make test`.
UNIT_NAMES := $(patsubst tests/unit-%.sh,%,$(wildcard tests/unit-*.sh))
UNIT_PROGRAMS := $(UNIT_NAMES:%=$(BUILD)/unit/%)

.PHONY: unit-programs
test check-self: unit-programs
unit-programs: $(UNIT_PROGRAMS)

$(BUILD)/unit/cfi: WRAPPED := -Wl,--wrap=copies_translate
$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/tests/unit/unit.o \
		$(BUILD)/libinternal.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPPED) -o $@ $^ $(LIBS)

-include $(wildcard $(BUILD)/tests/unit/*.d)
