# `make install`, `make uninstall` and `make deb`. docs/install.md lists the variables.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
ZSHDIR ?= $(DATADIR)/zsh/site-functions

HEADERS := $(wildcard include/postsan/*.h)
MANUAL := $(wildcard docs/*.md docs/*.png docs/*.svg)
CMAKE_FILES := PostsanConfig.cmake PostsanConfigVersion.cmake
FILL = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e 's|@LIBS@|$(LIBS)|' \
	-e "s|@BINDIR_FROM_CMAKE@|$$(realpath -ms --relative-to='$(LIBDIR)/cmake/Postsan' '$(BINDIR)')|"

STAND_INS := postsan-cc postsan-c++ postsan-ld

all: $(BUILD)/postsan.1 $(STAND_INS:%=$(BUILD)/%)

$(BUILD)/postsan-cc: VARIABLE := POSTSAN_CC
$(BUILD)/postsan-c++: VARIABLE := POSTSAN_CXX
$(BUILD)/postsan-ld: VARIABLE := POSTSAN_LD
$(STAND_INS:%=$(BUILD)/%): $(BUILD)/postsan-%: packaging/postsan-tool.in
	@mkdir -p $(@D)
	sed -e 's/POSTSAN_TOOL/$(VARIABLE)/' -e 's/@TOOL@/$*/' $< >$@
	chmod +x $@

# The commands' sections are made from their --help.
$(BUILD)/postsan.1: packaging/postsan.1.in packaging/make-manual $(BUILD)/postsan
	packaging/make-manual $(BUILD)/postsan $< >$@

.PHONY: install uninstall deb
install: all
	install -D -t '$(DESTDIR)$(BINDIR)' $(BUILD)/postsan $(STAND_INS:%=$(BUILD)/%)
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libpostsan.a $(BUILD)/$(SHARED)
	ln -sf $(SHARED) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpostsan.so'
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/postsan' $(HEADERS)
	$(FILL) packaging/postsan.pc.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/postsan.pc'
	for name in $(CMAKE_FILES); do $(FILL) packaging/$$name.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)'/cmake/Postsan/$$name || exit; done
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/man/man1' $(BUILD)/postsan.1
	for name in $(STAND_INS); do ln -sf postsan.1 '$(DESTDIR)$(DATADIR)'/man/man1/$$name.1 || exit; done
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/doc/postsan' $(MANUAL)
	install -D -m 644 packaging/completion.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/postsan'
	install -D -m 644 packaging/completion.zsh '$(DESTDIR)$(ZSHDIR)/_postsan'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/postsan' '$(DESTDIR)$(ZSHDIR)/_postsan' \
		$(patsubst %,'$(DESTDIR)$(BINDIR)'/%,$(STAND_INS)) \
		$(patsubst %,'$(DESTDIR)$(LIBDIR)'/%,libpostsan.a libpostsan.so $(SONAME) $(SHARED) \
			pkgconfig/postsan.pc) \
		$(patsubst %,'$(DESTDIR)$(DATADIR)'/%,man/man1/postsan.1 $(STAND_INS:%=man/man1/%.1) \
			bash-completion/completions/postsan)
	rm -rf '$(DESTDIR)$(INCLUDEDIR)/postsan' '$(DESTDIR)$(LIBDIR)/cmake/Postsan' \
		'$(DESTDIR)$(DATADIR)/doc/postsan'

# dpkg-buildpackage writes beside the tree that it builds, so it gets a copy.
deb:
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/source
	cp -a CHANGELOG.md Makefile debian docs examples include mk packaging runtime src $(BUILD)/deb/source
	cd $(BUILD)/deb/source && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	rm -rf $(BUILD)/deb/source
