# Packages, and compressed offload bundles.
LIBS += -larchive -lzstd -lz
# The hashes in a Mach-O signature.
LIBS += -lnettle

# LIEF reads PE and Mach-O files. It is used when installed; `make LIEF=no` leaves it out.
LIEF ?= $(shell $(CC) $(CPPFLAGS) -E -include LIEF/version.h -x c /dev/null >/dev/null 2>&1 && echo yes)
ifeq ($(LIEF),yes)
LIBRARY_SOURCES := $(filter-out src/image/lief/lief_absent.c,$(LIBRARY_SOURCES))
LIBS += -lLIEF
else
LIBRARY_SOURCES := $(filter-out src/image/lief/lief.c,$(LIBRARY_SOURCES))
endif

# Relinks when that choice changes.
$(BUILD)/src/image/lief/lief.o $(BUILD)/src/image/lief/lief_absent.o: $(BUILD)/lief.choice
$(BUILD)/lief.choice: FORCE
	@mkdir -p $(@D)
	@echo '$(LIEF)' | cmp -s - $@ || echo '$(LIEF)' >$@

# Slower checks on vendors' libraries: `make check-gpu-libraries LIBRARIES='...'`.
.PHONY: check-gpu-libraries
check-gpu-libraries: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-gpu-libraries $(LIBRARIES)

# Loads repaired DLLs under wine, which `scripts/install-deps wine` installs.
.PHONY: check-wine
check-wine: all
	@POSTSAN=$(abspath $(BUILD)/postsan) SUITE=wine tests/run
