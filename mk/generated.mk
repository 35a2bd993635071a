# Generated programs must run as before, and their planted overflows must be reported. GENERATE
# passes arguments to scripts/check-generated, as in `make check-generated GENERATE='--runtime trap'`.
.PHONY: check-generated
check-generated: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated $(GENERATE)
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated --mode link --kind overflows $(GENERATE)
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-generated --mode link --kind literals --options=--strict-loads $(GENERATE)

# Fills in the manual's table of what postsan, the compilers' ASan and Memcheck each report.
.PHONY: detection-table
detection-table: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/detection-table docs/detection.md
