# Judges moves and bounds in real programs and libraries against their object files; see
# docs/ownership.md. `scripts/install-deps oracle sources` installs what it needs. ORACLE passes
# arguments, as in `make oracle ORACLE='--cc aarch64-linux-gnu-gcc lua'` or `ORACLE='--half held-out'`.
.PHONY: oracle
oracle: all
	@POSTSAN=$(abspath $(BUILD)/postsan) scripts/oracle $(ORACLE)
