# The runtimes that postsan embeds in its output: one flat image per architecture and back end.
# A back end is NAME.c, with the folder NAME/ and ARCH/NAME.S if it needs them, and the
# shadows that it may use. In those lists, % stands for the architecture.
RUNTIME_BACKENDS := asan trap auto guard valgrind
RUNTIME_SHADOWS_asan := runtime/shadow/asan.c runtime/%/vectors.S
RUNTIME_SHADOWS_trap := runtime/shadow/own.c
RUNTIME_SHADOWS_auto := $(RUNTIME_SHADOWS_asan) $(RUNTIME_SHADOWS_trap)
ALL_ARCHES := x86_64 aarch64
# Those whose compiler is installed; `make RUNTIME_ARCHES=...` chooses others.
RUNTIME_ARCHES := $(strip $(foreach a,$(ALL_ARCHES),$(if $(shell command -v $a-linux-gnu-gcc),$a)))
LEFT_OUT := $(filter-out $(RUNTIME_ARCHES),$(ALL_ARCHES))
RUNTIME_COMMON := $(filter-out $(RUNTIME_BACKENDS:%=runtime/%.c),$(wildcard runtime/*.c))

# The user's CC and CFLAGS are for postsan itself. Checks rely on the runtime leaving the vector
# registers alone, and on its calling nothing outside itself.
RUNTIME_FLAGS := -std=c11 -O2 -I. $(WARNINGS) -ffreestanding -fPIE -fvisibility=hidden \
	-mgeneral-regs-only -fno-stack-protector -fno-jump-tables -fasynchronous-unwind-tables \
	-fno-tree-loop-distribute-patterns -nostdlib -static -no-pie -Wl,--build-id=none
RUNTIME_FLAGS_x86_64 := -fcf-protection=branch
# An image may lie anywhere in a page, which only the tiny model allows.
RUNTIME_FLAGS_aarch64 := -mcmodel=tiny -mbranch-protection=bti -mno-outline-atomics

$(BUILD)/runtime/image.ld: runtime/image.ld runtime/abi.h
	@mkdir -p $(@D)
	$(CC) -E -P -I. -x assembler-with-cpp -o $@ $<

define runtime_image # ARCH BACKEND
RUNTIME_IMAGES += $(BUILD)/runtime/$1-$2.bin
$(BUILD)/runtime/$1-$2.bin: runtime/$2.c $(RUNTIME_COMMON) runtime/$1/entry.S \
		$(subst %,$1,$(RUNTIME_SHADOWS_$2)) \
		$(wildcard runtime/*.h runtime/*/*.h runtime/$2/* runtime/$1/$2.S) $(BUILD)/runtime/image.ld
	$1-linux-gnu-gcc $(RUNTIME_FLAGS) $(RUNTIME_FLAGS_$1) -T $(BUILD)/runtime/image.ld \
		-o $$(@:.bin=.elf) $$(filter %.c %.S,$$^)
	$1-linux-gnu-objcopy -O binary $$(@:.bin=.elf) $$@
endef
$(foreach a,$(RUNTIME_ARCHES),$(foreach b,$(RUNTIME_BACKENDS),$(eval $(call runtime_image,$a,$b))))

# One `IMAGE(arch, backend, bytes...)` line for each, which src/rewrite/runtime/images.c reads.
GENERATED += $(BUILD)/runtime/images.inc
$(BUILD)/runtime/images.inc: $(RUNTIME_IMAGES) $(BUILD)/runtime/arches
	for image in $(RUNTIME_IMAGES); do \
		echo "IMAGE($$(basename $$image .bin | sed 's/-/, /'),"; \
		od -An -v -tu1 $$image | sed 's/[0-9]\+/&,/g'; \
		echo ')'; \
	done >$@

$(BUILD)/runtime/arches: FORCE
	@mkdir -p $(@D)
	@echo '$(RUNTIME_ARCHES)' | cmp -s - $@ || { echo '$(RUNTIME_ARCHES)' >$@; \
		for arch in $(LEFT_OUT); do \
			echo "Left out: rewrite, link and explain for $$arch, which need $$arch-linux-gnu-gcc."; \
		done; }
