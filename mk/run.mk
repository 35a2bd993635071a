# What `postsan run` embeds: its audit library, and the name of the rewriter in its cache keys.
HOST_ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
AUDIT_FLAGS := -std=c11 -O2 -I. -D_GNU_SOURCE $(WARNINGS) -ffreestanding -fPIC -fvisibility=hidden \
	-fno-stack-protector -U_FORTIFY_SOURCE -shared -nostdlib -s -Wl,-z,now,-z,defs,--build-id=none
# It needs the loader alone, and is linked against an empty one, so that it asks for no version.
AUDIT_LOADER_x86_64 := ld-linux-x86-64.so.2
AUDIT_LOADER_aarch64 := ld-linux-aarch64.so.1
GENERATED += $(BUILD)/audit.inc $(BUILD)/rewriter_id.h

$(BUILD)/audit.so: $(wildcard runtime/loader/*.[ch]) runtime/compare.h runtime/loader/$(HOST_ARCH).S
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -Wl,-soname,$(AUDIT_LOADER_$(HOST_ARCH)) -o $@.loader -x c /dev/null
	$(CC) $(AUDIT_FLAGS) -o $@ $(filter %.c %.S,$^) -Wl,--no-as-needed $@.loader

# On another architecture it is empty, and every program runs as it is.
$(BUILD)/audit.inc: $(if $(AUDIT_LOADER_$(HOST_ARCH)),$(BUILD)/audit.so,/dev/null)
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# Builds with one version number may rewrite differently, so this sums the sources that decide how.
REWRITER_SOURCES := $(sort $(filter-out src/cli/% src/report/% src/run/% runtime/loader/%, \
	$(wildcard src/*/*.* src/*/*/*.* runtime/*.* runtime/*/*.*)))
$(BUILD)/rewriter_id.h: $(REWRITER_SOURCES)
	@mkdir -p $(@D)
	@echo "#define REWRITER_ID \"$$(cat $^ | sha256sum | cut -c-16)\"" >$@

# The system's programs under `postsan run`. `make check-distro TESTS='java python3'` runs some, and
# `scripts/install-deps distro` installs them.
.PHONY: check-distro
check-distro: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-distro $(TESTS:%='%')
