# The HTML page's sources, as lists of bytes for src/report/page.c to include.
PAGE := src/report/page
PAGE_PARTS := $(patsubst %,$(BUILD)/page/%.inc,template style script)
GENERATED += $(PAGE_PARTS)

$(BUILD)/page/template.inc: $(PAGE)/page.html
$(BUILD)/page/style.inc: $(PAGE)/page.css
$(BUILD)/page/script.inc: $(patsubst %,$(PAGE)/%.js,model summary records map lanes zoom search table main)

$(PAGE_PARTS):
	@mkdir -p $(@D)
	@od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@
