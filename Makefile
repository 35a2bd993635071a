# `make` builds build/postsan; `make test` and `make lint` check it. mk/ holds the other targets.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Werror
INCLUDES := -Iinclude -Isrc -I. -I$(BUILD) -D_GNU_SOURCE -DPOSTSAN_VERSION='"$(VERSION)"'
LIBS := -ldw -lelf -lZydis -ljansson -lxxhash -llzma -lunistring -liberty -lpcre2-posix -pthread

LIBRARY_SOURCES := $(filter-out src/cli/%,$(wildcard src/*/*.c src/*/*/*.c))
CLI_SOURCES := $(wildcard src/cli/*.c)
GENERATED := $(BUILD)/commands.h

.PHONY: all test clean FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/postsan

# A fragment may add to INCLUDES, LIBS and GENERATED, and edit LIBRARY_SOURCES.
include $(wildcard mk/*.mk)

LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/%.o)

# The archive hides all but the public API, so the command can use nothing else.
$(BUILD)/postsan: $(CLI_OBJECTS) $(BUILD)/libpostsan.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) -std=c11 -fPIC -fno-semantic-interposition $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

COMMANDS := $(sort $(patsubst src/cli/cmd_%.c,%,$(wildcard src/cli/cmd_*.c)))
$(BUILD)/commands.h: FORCE
	@mkdir -p $(@D)
	@echo '#define COMMANDS(X) $(foreach name,$(COMMANDS),X($(name)))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# `make test TESTS='rewrite-*'` runs some of them.
export POSTSAN_BUILD := $(abspath $(BUILD))
test: all
	@POSTSAN=$(abspath $(BUILD)/postsan) tests/run $(TESTS:%='%')

clean:
	rm -rf $(BUILD)

-include $(LIBRARY_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
