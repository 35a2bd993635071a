# `make bench BENCH='--rounds 3 --variants trap' LIBPYTHON=FILE` passes on those options.
# `scripts/install-deps sources bench` installs what these targets need.
.PHONY: bench check-scaling
bench: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/bench $(BENCH)
	@echo
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/bench-rewrite $(LIBPYTHON)
	@echo
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/bench-run

check-scaling: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/check-scaling
