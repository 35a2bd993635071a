# Generated programs must run as before, and their planted overflows must be reported. GENERATE
# passes arguments to scripts/check-generated, as in `make check-generated GENERATE='--runtime trap'`.
.PHONY: check-generated
check-generated: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated $(GENERATE)
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated --mode link --kind overflows $(GENERATE)
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated --mode link --kind literals --options=--strict-loads $(GENERATE)
