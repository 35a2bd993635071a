# The tests again with other builds of the command, and the checks before a release.
SANITIZE := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
RUN_TESTS = tests/run $(TESTS:%='%')

.PHONY: test-sanitized check-self check-system check-acceptance check-packages
test-sanitized: all
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
		LDFLAGS=tests/lib/sanitizer-options.c $(BUILD)/sanitized/postsan unit-programs
	@POSTSAN=$(abspath $(BUILD)/sanitized/postsan) $(RUN_TESTS)

check-self: all $(BUILD)/self/postsan
	@POSTSAN=$(abspath $(BUILD)/self/postsan) $(RUN_TESTS)

$(BUILD)/self/postsan: $(BUILD)/postsan
	@mkdir -p $(@D)
	$< rewrite --runtime asan $< -o $@

# Runs layout and verify on every binary under FOLDERS.
FOLDERS ?= /usr /opt
check-system: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-system $(FOLDERS)

# Runs explain on each program and library under FOLDERS; EVERY=N takes a sample.
check-acceptance: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-acceptance $(FOLDERS)

# Builds the last commit twice, for `make install` and for the Debian packages, and tries both.
check-packages: all
	@POSTSAN=$(abspath $(BUILD)/postsan) SUITE=packages $(RUN_TESTS)
