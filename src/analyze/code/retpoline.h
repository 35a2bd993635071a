/* Returns that do not lead back to just after their call. */
#ifndef ANALYZE_CODE_RETPOLINE_H
#define ANALYZE_CODE_RETPOLINE_H

#include "analyze/code/code.h"

bool insn_starts_retpoline(const struct code *code, const struct insn *call);
bool insn_is_disguised_jump(const struct code *code, const struct insn *insn);
/* Whether it may lead to a label or a case: an indirect jump, or what stands in for one. */
bool insn_jumps_anywhere(const struct code *code, const struct insn *insn);

#endif
